package dev.balboa.tensorflow;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.betaInc;
import static dev.balboa.Balboa.gammaInc;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.linalg.Linalg;
import dev.balboa.linalg.Triangle;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Norms;
import dev.balboa.nn.Padding;
import dev.balboa.testing.Exported;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.tensorflow.exceptions.TFInvalidArgumentException;

/** The inputs for which TensorFlow's op of the same name would not give the eager result. */
@Tag("full")
class ExportEdgesTest {
  /** The call under test. */
  private interface Call extends Function<List<Tensor>, Tensor> {}

  @Test
  void longFloat32SumsKeepTheirDigits() {
    // In one float32 chain, every 1 that follows 2^24 is lost.
    Tensor terms = ones(10_001, 2).at("0").set(0x1p24);
    double total = 0x1p24 + 10_000;
    gives(x -> x.get(0).sum(0), List.of(terms), total, total);
    gives(
        x -> x.get(0).mean(0), List.of(terms), (float) (total / 10_001), (float) (total / 10_001));
    gives(x -> grad(b -> b.mul(x.get(0)).sum(), x.get(1)), List.of(terms, ones(2)), total, total);
    Tensor ids = zeros(DType.INT64, 10_001);
    gives(x -> x.get(0).segmentSum(x.get(1), 1), List.of(terms, ids), total, total);
  }

  @Test
  void rowsWhoseSquaresOverflowAreNormalised() {
    Call norm = x -> Norms.layerNorm(x.get(0), ones(2), zeros(2));
    gives(
        norm, List.of(tensor(0x1p100f, -0x1p100f, 0x1p127f, 0x1p127f).reshape(2, 2)), 1, -1, 0, 0);
  }

  @Test
  void floorDivisionKeepsTheSignsOfZeros() {
    List<Tensor> operands = List.of(tensor(-0.0, 0, 4, -4), tensor(2.0, -2, -2, 2));
    gives(x -> x.get(0).floorDivide(x.get(1)), operands, -0.0, -0.0, -2, -2);
    gives(x -> x.get(0).remainder(x.get(1)), operands, 0, -0.0, -0.0, 0);
  }

  @Test
  void float64IsRoundedOnceToSixteenBits() {
    List<Tensor> half = List.of(tensor(1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-11, 65_519.999_999, NaN));
    gives(x -> x.get(0).cast(DType.FLOAT16), half, 1 + 0x1p-10, 1, 65_504, NaN);
    List<Tensor> brain = List.of(tensor(-1 - 0x1p-8 - 0x1p-40, NEGATIVE_INFINITY));
    gives(x -> x.get(0).cast(DType.BFLOAT16), brain, -1 - 0x1p-7, NEGATIVE_INFINITY);
  }

  @Test
  void subnormalsSort() {
    gives(x -> x.get(0).argsort(), List.of(tensor(1e-310, -1e-310, 0, -2e-310)), 3, 1, 2, 0);
  }

  @Test
  void anUnsignedExponentMayHaveItsTopBit() {
    // 3 to the 2^62 is 1 modulo 2^64.
    Tensor exponents = tensor(Long.MIN_VALUE + 2, Long.MIN_VALUE).cast(DType.UINT64);
    gives(x -> x.get(0).pow(x.get(1)), List.of(tensor(3, 2).cast(DType.UINT64), exponents), 9, 0);
  }

  /** The finite values are SciPy's, and the poles of polygamma are PyTorch's. */
  @Test
  void specialFunctionsAgreeAtTheirEdges() {
    gives(
        x -> x.get(0).erfinv(), List.of(tensor(0x1p-70f)), (float) (0x1p-71 * Math.sqrt(Math.PI)));
    gives(
        x -> x.get(0).polygamma(2), List.of(tensor(0.0, -3)), NEGATIVE_INFINITY, NEGATIVE_INFINITY);
    gives(
        x -> betaInc(x.get(0), x.get(0), x.get(1)), List.of(tensor(NaN), tensor(0.0, 1)), NaN, NaN);
    Call middle = x -> gammaInc(x.get(0), x.get(0));
    assertEquals(0.500_664_9, export(middle, List.of(tensor(40_000f)), false).item(), 1e-6);
    failsAtRun(middle, List.of(tensor(3e9)), "gammaInc");
  }

  @Test
  void qrTakesColumnsWhoseSquaresAreOutOfRange() {
    for (float scale : new float[] {0x1p80f, 0x1p-80f}) {
      Tensor a = tensor(3 * scale, 1, 4 * scale, 2).reshape(2, 2);
      Tensor r = export(x -> Linalg.qr(x.get(0)).r().abs(), List.of(a), true);
      assertEquals(5, r.getDouble(0, 0) / scale, 1e-5);
      assertArrayEquals(new double[] {2.2, 0.4}, r.get(":, 1").toDoubleArray(), 1e-5);
    }
  }

  @Test
  void theFilterGradientOfAnImageWithoutRowsIsZero() {
    Call gradient = x -> grad(w -> Nn.conv2d(x.get(0), w, Padding.SAME).sum(), x.get(1));
    gives(gradient, List.of(ones(1, 0, 4, 2), ones(3, 3, 2, 2)), new double[36]);
  }

  @Test
  void whatThrowsHereFailsThere() {
    throwsInBoth(x -> x.get(0).max(1), List.of(ones(3, 0)), "empty");
    Call convolution = x -> Nn.conv2d(x.get(0), x.get(1), Padding.VALID);
    throwsInBoth(convolution, List.of(ones(1, 4, 4, 4), ones(3, 3, 2, 2)), "does not fit");
    throwsInBoth(convolution, List.of(ones(1, 2, 2, 2), ones(3, 3, 2, 2)), "larger than the input");
    throwsInBoth(
        x -> Nn.maxPool2d(x.get(0), 3), List.of(ones(1, 2, 2, 1)), "larger than the input");
    throwsInBoth(
        x -> Norms.layerNorm(x.get(0), ones(2), zeros(2)), List.of(ones(2, 1)), "does not fit");
    List<Tensor> matrix = List.of(arange(4).cast(DType.FLOAT32).reshape(2, 2));
    throwsInBoth(x -> Linalg.cholesky(x.get(0)), matrix, "positive definite");
    throwsInBoth(
        x -> Linalg.solveTriangular(x.get(0), ones(2, 1), Triangle.LOWER), matrix, "singular");
  }

  @Test
  void whatTensorFlowCouldNotRunIsRefused() {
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

  private static void throwsInBoth(Call call, List<Tensor> inputs, String words) {
    assertThatIllegalArgumentException().isThrownBy(() -> call.apply(inputs));
    failsAtRun(call, inputs, words);
  }

  private static void failsAtRun(Call call, List<Tensor> inputs, String words) {
    assertThatThrownBy(() -> export(call, inputs, true))
        .isInstanceOf(TFInvalidArgumentException.class)
        .hasMessageContaining(words);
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
