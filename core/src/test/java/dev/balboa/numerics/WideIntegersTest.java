package dev.balboa.numerics;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.full;
import static dev.balboa.Balboa.interp;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.UINT32;
import static dev.balboa.DType.UINT64;
import static dev.balboa.DType.UINT8;
import static java.lang.Long.MAX_VALUE;
import static java.lang.Long.MIN_VALUE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.metrics.Metrics;
import dev.balboa.metrics.Predictions;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Integers that a double cannot hold, and unsigned ones whose top bit is set. */
class WideIntegersTest {
  private static final long ODD = (1L << 53) + 1;
  private static final Tensor SIGNED = tensor(ODD, ODD - 1, MIN_VALUE);

  /** 2^64 - 1, 2^63 and 1. */
  private static final Tensor UNSIGNED = tensor(-1, MIN_VALUE, 1).cast(UINT64);

  @SuppressWarnings("ArrayRecordComponent")
  record Exact(String name, Tensor input, UnaryOperator<Tensor> call, long... expected) {
    @Override
    public String toString() {
      return name + " of " + input.dtype();
    }
  }

  static List<Exact> cases() {
    return List.of(
        signed("add", x -> x.add(ODD), 2 * ODD, 2 * ODD - 1, MIN_VALUE + ODD),
        signed("eq", x -> x.eq(ODD), 1, 0, 0),
        signed("isClose", x -> x.isClose(tensor(ODD), 0, 0.5), 1, 0, 0),
        signed("isClose across the range", x -> x.isClose(tensor(MAX_VALUE), 0, 2), 0, 0, 0),
        signed("clip", x -> x.clip(ODD, MAX_VALUE), ODD, ODD, ODD),
        signed("where", x -> where(x.lt(0), ODD, x), ODD, ODD - 1, ODD),
        signed("pad", x -> x.get(":1").pad(new long[][] {{1, 0}}, -ODD), -ODD, ODD),
        signed("set", x -> x.at("1:").set(MAX_VALUE), ODD, MAX_VALUE, MAX_VALUE),
        signed("argmax", x -> x.flip().argmax(), 2),
        signed("argsort", Tensor::argsort, 2, 1, 0),
        signed("uniqueValues", Tensor::uniqueValues, MIN_VALUE, ODD - 1, ODD),
        signed("searchSorted", x -> x.flip().searchSorted(x), 2, 1, 0),
        signed("cumulativeSum", x -> x.get(":2").cumulativeSum(), ODD, 2 * ODD - 1),
        signed("floorDivide", x -> x.floorDivide(-1), -ODD, 1 - ODD, MIN_VALUE),
        signed("remainder", x -> x.remainder(2), 1, 0, 0),
        signed("pow", x -> x.pow(3), (3L << 53) + 1, 0, 0),
        signed("round", x -> x.round().floor().nanMax(), ODD),
        signed(
            "matmul",
            x -> x.expandDims(0).tile(2, 1).matmul(ones(INT64, 3, 2)).get("0, 0"),
            2 * ODD - 1 + MIN_VALUE),
        signed("lt uint64", x -> x.lt(x.cast(UINT64)), 0, 0, 1),
        signed("eq uint64", x -> x.eq(tensor(ODD).cast(UINT64)), 1, 0, 0),
        unsigned("gt", x -> x.gt(MAX_VALUE), 1, 1, 0),
        unsigned("maximum", x -> x.maximum(2), -1, MIN_VALUE, 2),
        unsigned("min", Tensor::min, 1),
        unsigned("sort", Tensor::sort, 1, MIN_VALUE, -1),
        unsigned("topK", x -> x.topK(2).values(), -1, MIN_VALUE),
        unsigned("floorDivide", x -> x.floorDivide(2), MAX_VALUE, 1L << 62, 0),
        unsigned("remainder", x -> x.remainder(10), 5, 8, 1),
        unsigned("shift", x -> x.bitwiseRightShift(63), 1, 1, 0),
        unsigned("abs and sign", x -> x.abs().sign(), 1, 1, 1),
        unsigned("uint32", x -> x.cast(UINT32).add(1).lt(2), 1, 1, 0),
        unsigned("through float32", x -> x.get("1:").cast(FLOAT32).cast(UINT64), MIN_VALUE, 1));
  }

  private static Exact signed(String name, UnaryOperator<Tensor> call, long... expected) {
    return new Exact(name, SIGNED, call, expected);
  }

  private static Exact unsigned(String name, UnaryOperator<Tensor> call, long... expected) {
    return new Exact(name, UNSIGNED, call, expected);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void staysExact(Exact exact) {
    assertThat(exact.call().apply(exact.input()).toLongArray()).isEqualTo(exact.expected());
    assertThat(jit(exact.call()).apply(exact.input()).toLongArray()).isEqualTo(exact.expected());
  }

  @Test
  void factoriesAndTextKeepEveryDigit() {
    assertThat(arange(UINT64, ODD, ODD + 2, 1).toLongArray()).containsExactly(ODD, ODD + 1);
    assertThat(full(UINT64, Shape.of(1), 0x1p63).toLongArray()).containsExactly(MIN_VALUE);
    assertThat(rng(1).integers(ODD, ODD + 1, Shape.of(1)).toLongArray()).containsExactly(ODD);
    assertThat(SIGNED.toString()).contains("9007199254740993");
    assertThat(UNSIGNED.toString()).contains("18446744073709551615");
  }

  @Test
  void aCompiledFunctionTellsNeighbouringLongsApart() {
    Function<Long, Tensor> filled = jit(value -> full(Shape.of(1), value.longValue()));
    assertThat(filled.apply(ODD - 1).getLong(0)).isEqualTo(ODD - 1);
    assertThat(filled.apply(ODD).getLong(0)).isEqualTo(ODD);
  }

  /** Each value lies just above a tie, onto which rounding to a wider float first would put it. */
  @Test
  void castsRoundOnce() {
    long aboveTie = (1L << 60) + (1L << 52) + 1;
    assertThat(tensor(aboveTie, -aboveTie, 257).cast(BFLOAT16).toDoubleArray())
        .containsExactly(0x1p60 + 0x1p53, -0x1p60 - 0x1p53, 256);
    assertThat(full(BFLOAT16, Shape.of(1), aboveTie).item()).isEqualTo(0x1p60 + 0x1p53);
    Tensor unsigned = tensor(MIN_VALUE + (1L << 39) + 1, MIN_VALUE + (1L << 55) + 1).cast(UINT64);
    assertThat(unsigned.cast(FLOAT32).getDouble(0)).isEqualTo(0x1p63 + 0x1p40);
    assertThat(unsigned.cast(BFLOAT16).getDouble(1)).isEqualTo(0x1p63 + 0x1p56);
    assertThat(tensor(1 + 0x1p-11 + 0x1p-40).cast(FLOAT16).item()).isEqualTo(1 + 0x1p-10);
  }

  @Test
  void integersAreNotNarrowedToMeetAnotherOperand() {
    long now = 1_700_000_000;
    assertThat(interp(tensor(now + 1), tensor(now, now + 4), tensor(0f, 8f)).item()).isEqualTo(2);
    Predictions batch = new Predictions(tensor(256L, 1L), tensor(0, 1).cast(UINT8));
    assertThat(Metrics.accuracy().compute(batch).item()).isEqualTo(0.5);
  }

  @Test
  void countsThatWrapAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ones(4).repeat(full(Shape.of(4), 1L << 62), 0))
        .withMessageContaining("2^63");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> arange(UNSIGNED.get("0")))
        .withMessageContaining("2^63");
  }
}
