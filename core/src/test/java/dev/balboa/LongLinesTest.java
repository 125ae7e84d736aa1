package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT16;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that take another way once their lines are long agree with plain Java. */
@Tag("kernels")
class LongLinesTest {
  private static final int LENGTH = 40_003;

  @Test
  void bitwiseCallsOnNarrowTypesReachTheLastElement() {
    Tensor a = rng(1).integers(0, 1 << 15, Shape.of(LENGTH));
    Tensor b = a.flip(0);
    long[] x = a.toLongArray();
    assertThat(a.gt(9000).logicalXor(b.gt(9000)).logicalNot().get("1:").toLongArray())
        .isEqualTo(
            IntStream.range(1, LENGTH)
                .mapToLong(i -> (x[i] > 9000) == (x[LENGTH - 1 - i] > 9000) ? 1 : 0)
                .toArray());
    assertThat(a.cast(INT16).get("1:").bitwiseAnd(b.cast(INT16).get(":-1")).toLongArray())
        .isEqualTo(IntStream.range(1, LENGTH).mapToLong(i -> x[i] & x[LENGTH - i]).toArray());
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 5, 40})
  void stackedColumnsAlternate(int count) {
    for (DType type : List.of(UINT8, FLOAT16, FLOAT32, INT64)) {
      List<Tensor> columns =
          IntStream.range(0, count)
              .mapToObj(i -> arange(5003).mul(count).add(i).remainder(251).cast(type))
              .toList();
      assertThat(stack(columns, -1).toLongArray())
          .isEqualTo(LongStream.range(0, 5003L * count).map(i -> i % 251).toArray());
    }
  }

  @Test
  void floatsOfAnySpreadAreSorted() {
    Tensor normal = rng(2).standardNormal(FLOAT64, 3000);
    Tensor edges =
        tensor(Double.NaN, Double.NEGATIVE_INFINITY, -0.0, 0.0, Double.MIN_VALUE, Double.MAX_VALUE);
    for (Tensor drawn :
        List.of(
            normal,
            normal.mul(9).exp(),
            normal.round(),
            normal.mul(1e-310),
            concat(List.of(normal, edges), 0))) {
      for (DType type : List.of(FLOAT16, BFLOAT16, FLOAT32, FLOAT64)) {
        Tensor x = drawn.cast(type);
        double[] expected = x.toDoubleArray();
        Arrays.sort(expected);
        assertThat(x.sort().toDoubleArray()).isEqualTo(expected);
        assertThat(x.take(x.argsort(), 0).add(0).toDoubleArray())
            .isEqualTo(Arrays.stream(expected).map(value -> value + 0).toArray());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 20_000, LENGTH - 1})
  void aPartitionHasEachPositionOnItsSide(int rank) {
    Tensor drawn = rng(3).standardNormal(FLOAT64, 2, LENGTH).round(1).add(0);
    Tensor x = where(drawn.eq(2), Double.NaN, drawn);
    Tensor positions = x.argpartition(rank);
    assertThat(positions.sort().get(1).toLongArray())
        .isEqualTo(LongStream.range(0, LENGTH).toArray());
    double[] parted = x.takeAlongAxis(positions, 1).get(1).toDoubleArray();
    assertThat(
            IntStream.range(0, LENGTH)
                .allMatch(
                    i -> Integer.signum(Double.compare(parted[i], parted[rank])) * (i - rank) >= 0))
        .isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 1000})
  void aPartitionTellsApartKeysThatDifferOnlyInTheirLastBits(int clusters) {
    Tensor order = rng(4).permutation(LENGTH);
    Tensor x = order.remainder(clusters).mul(1L << 40).add(order).sub(1L << 45);
    long[] sorted = LongStream.of(x.toLongArray()).sorted().toArray();
    int rank = LENGTH / 2;
    long[] parted = x.take(x.argpartition(rank), 0).toLongArray();
    assertThat(parted[rank]).isEqualTo(sorted[rank]);
    Arrays.sort(parted, 0, rank);
    Arrays.sort(parted, rank, LENGTH);
    assertThat(parted).isEqualTo(sorted);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 17, 300})
  void runningSumsOfManyRowsAreRoundedOnce(int length) {
    Tensor x = rng(5).standardNormal(45, length);
    float[] expected = x.toFloatArray();
    double total = 0;
    for (int i = 0; i < expected.length; i++) {
      total = (i % length == 0 ? 0 : total) + expected[i];
      expected[i] = (float) total;
    }
    assertThat(x.cumulativeSum(1).toFloatArray()).isEqualTo(expected);
  }

  @Test
  void segmentExtremesMindNanAndTheSignOfZero() {
    Tensor ids = tensor(0L, 0, 1, 1, 2, 2, 3, 3, 3);
    for (DType type : List.of(DType.FLOAT16, DType.FLOAT32, FLOAT64)) {
      Tensor x = tensor(Double.NaN, 1, 1, Double.NaN, -0.0, 0.0, 2, 5, -3).cast(type);
      assertThat(x.segmentMax(ids, 4).toDoubleArray())
          .isEqualTo(new double[] {Double.NaN, Double.NaN, 0.0, 5});
      assertThat(x.segmentMin(ids, 4).toDoubleArray())
          .isEqualTo(new double[] {Double.NaN, Double.NaN, -0.0, -3});
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2047, 2048, 2049, 600_001})
  void aLongRangeHasEveryStep(int length) {
    assertThat(arange(7L, 7 - 3L * length, -3L).toLongArray())
        .isEqualTo(LongStream.range(0, length).map(i -> 7 - 3 * i).toArray());
    assertThat(
            arange((long) length)
                .cast(DType.FLOAT32)
                .broadcastTo(2, length)
                .argmax(1)
                .toLongArray())
        .containsExactly(length - 1, length - 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 8})
  void shortRowsBroadcastOverAMiddleAxis(int width) {
    for (DType type : List.of(DType.UINT8, DType.FLOAT32, FLOAT64)) {
      Tensor x = arange(3L * 9 * width).reshape(3, 9, width).cast(type);
      assertThat(x.sub(x.get(":, :1")).cast(DType.INT64).toLongArray())
          .isEqualTo(LongStream.range(0, 3L * 9 * width).map(i -> i / width % 9 * width).toArray());
    }
  }
}
