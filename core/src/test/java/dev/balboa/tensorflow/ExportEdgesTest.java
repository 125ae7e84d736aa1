package dev.balboa.tensorflow;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static java.lang.Double.NEGATIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.nn.AttentionOptions;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import dev.balboa.testing.Exported;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The valid inputs for which TensorFlow's op of the same name would not give the eager result. */
@Tag("full")
class ExportEdgesTest {
  /** The call under test. */
  private interface Call extends Function<List<Tensor>, Tensor> {}

  /** One float32 chain of 2^20 such terms is off by 1%. The first length is a prime. */
  @ParameterizedTest
  @ValueSource(ints = {1_048_573, 1 << 20})
  void longSumsOfKnownLengthKeepTheirDigits(int length) {
    Tensor terms = ones(length, 2).mul(0.1);
    List<Call> totals =
        List.of(
            x -> x.get(0).sum(0),
            x -> x.get(0).mean(0).mul(length),
            x -> x.get(0).reshape(-1, 1, 2).sum(0, 1),
            x -> grad(b -> b.mul(x.get(0)).sum(), ones(2)),
            x -> x.get(0).segmentSum(zeros(INT64, length), 1).flatten());
    for (Call total : totals) {
      double[] sums = export(total, List.of(terms), false).toDoubleArray();
      assertArrayEquals(new double[] {0.1 * length, 0.1 * length}, sums, 1e-4 * 0.1 * length);
    }
  }

  @Test
  void floorDivisionGoesByTheExactRemainder() {
    List<Tensor> operands = List.of(tensor(1.0, 5, -5), tensor(0.1, -2, 2));
    gives(x -> x.get(0).floorDivide(x.get(1)), operands, 9, -3, -3);
    List<Tensor> integers = List.of(tensor(Integer.MIN_VALUE, -7, 7), tensor(-1, 2, 0));
    gives(x -> x.get(0).floorDivide(x.get(1)), integers, Integer.MIN_VALUE, -4, 0);
  }

  @Test
  void arithmeticOnASizeMayLeaveInt32() {
    Call huge = x -> x.get(0).shapeTensor().mul(1 << 16).mul(1 << 16).floorDivide(1 << 4);
    gives(huge, List.of(ones(3)), 3 << 28);
  }

  @Test
  void integersThatFloat32LacksMeetItExactly() {
    Tensor odd = tensor((1L << 24) + 1);
    gives(x -> x.get(0).add(odd), List.of(tensor(-0x1p24f)), 1);
    gives(x -> x.get(0).add(x.get(1)), List.of(tensor(-0x1p24f), odd), 1);
  }

  @Test
  void float64ThatAUserAsksForStays() {
    Call wide = x -> x.get(0).cast(FLOAT64).add(1e9).sub(1e9).cast(FLOAT32);
    gives(wide, List.of(tensor(0.5f)), 0.5);
  }

  @Test
  void masksOfMinusInfinityMayHideAWholeRow() {
    Tensor mask =
        tensor(0, NEGATIVE_INFINITY, NEGATIVE_INFINITY, NEGATIVE_INFINITY)
            .cast(FLOAT32)
            .reshape(2, 2);
    Tensor values = tensor(3f, 5f).reshape(2, 1);
    Call attend =
        x -> Nn.attention(x.get(0), x.get(0), x.get(0), AttentionOptions.defaults().mask(x.get(1)));
    gives(attend, List.of(values, mask), 3, 0);
    gives(attend, List.of(values, mask.eq(0)), 3, 0);
    gives(x -> x.get(0).get("0").softmax(0), List.of(mask), 1, 0);
  }

  @Test
  void anUnsignedExponentMayHaveItsTopBit() {
    // 3 to the 2^62 is 1 modulo 2^64.
    Tensor exponents = tensor(Long.MIN_VALUE + 2, Long.MIN_VALUE).cast(DType.UINT64);
    gives(x -> x.get(0).pow(x.get(1)), List.of(tensor(3, 2).cast(DType.UINT64), exponents), 9, 0);
  }

  @Test
  void theFilterGradientOfAnImageWithoutRowsIsZero() {
    Call gradient = x -> grad(w -> Nn.conv2d(x.get(0), w, Padding.SAME).sum(), x.get(1));
    gives(gradient, List.of(ones(1, 0, 4, 2), ones(3, 3, 2, 2)), new double[36]);
  }

  @Test
  void whatTensorFlowCouldNotRunIsRefused() {
    isRefused(x -> x.get(0).broadcastTo(Shape.of(1L << 31)), ones(1), "below 2^31");
    isRefused(x -> x.get(0).tril(), ones(1, 1, 1, 1, 1, 1, 1, 2, 2), "up to rank 8");
    isRefused(x -> Nn.avgPool2d(x.get(0), 2), ones(1, 4, 4, 0), "one channel");
    isRefused(
        x -> Nn.conv2d(x.get(0), ones(1, 1, 0, 2), Padding.SAME), ones(1, 4, 4, 0), "one channel");
  }

  /** Checks an export's exact values, with known sizes and with unknown ones. */
  private static void gives(Call call, List<Tensor> inputs, double... expected) {
    assertArrayEquals(expected, export(call, inputs, false).toDoubleArray());
    assertArrayEquals(expected, export(call, inputs, true).toDoubleArray());
  }

  private static void isRefused(Call call, Tensor input, String words) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> export(call, List.of(input), false))
        .withMessageContainingAll("cannot export", words);
  }

  private static Tensor export(Call call, List<Tensor> inputs, boolean unknownSizes) {
    return Exported.run(x -> List.of(call.apply(x)), inputs, unknownSizes).getFirst();
  }
}
