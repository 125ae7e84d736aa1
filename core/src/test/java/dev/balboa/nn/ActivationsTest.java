package dev.balboa.nn;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.tensor;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Activations where a plain formula overflows, cancels or has the wrong slope. */
@Tag("kernels")
class ActivationsTest {
  private static final double SELU = 1.0507009873554805;

  /** A function that tends to {@code floor} on the left, and to a straight line on the right. */
  record Limits(
      String name, UnaryOperator<Tensor> call, double floor, double slope, double height) {
    @Override
    public String toString() {
      return name;
    }
  }

  static List<Limits> limits() {
    return List.of(
        new Limits("gelu", Activations::gelu, 0, 1, 0),
        new Limits("geluTanh", Activations::geluTanh, 0, 1, 0),
        new Limits("silu", Activations::silu, 0, 1, 0),
        new Limits("mish", Activations::mish, 0, 1, 0),
        new Limits("hardSwish", Activations::hardSwish, 0, 1, 0),
        new Limits("hardSigmoid", Activations::hardSigmoid, 0, 0, 1),
        new Limits("relu6", Activations::relu6, 0, 0, 6),
        new Limits("elu", Activations::elu, -1, 1, 0),
        new Limits("selu", Activations::selu, -1.7580993408473766, SELU, 0),
        new Limits("softplus", Activations::softplus, 0, 1, 0),
        new Limits("logSigmoid", x -> Activations.logSigmoid(x.neg()), 0, -1, 0),
        new Limits("softsign", Activations::softsign, -1, 0, 1));
  }

  @ParameterizedTest
  @MethodSource("limits")
  void hugeInputsGiveTheLimitsAndTheirSlopes(Limits limits) {
    for (DType type : List.of(DType.FLOAT32, DType.FLOAT64, DType.BFLOAT16)) {
      double[] points = {NEGATIVE_INFINITY, -3e38, -1e13, 1e13, 3e38, POSITIVE_INFINITY};
      Tensor x = tensor(points).cast(type);
      DoubleUnaryOperator line = p -> limits.slope() == 0 ? limits.height() : limits.slope() * p;
      double[] values =
          Arrays.stream(x.toDoubleArray())
              .map(p -> p < 0 ? limits.floor() : line.applyAsDouble(p))
              .toArray();
      double[] slopes = Arrays.stream(points).map(p -> p < 0 ? 0 : 4 * limits.slope()).toArray();
      Expect.close(tensor(values).cast(type), limits.call().apply(x), type + " values");
      Expect.close(
          tensor(slopes).cast(type),
          grad((Tensor y) -> limits.call().apply(y).mul(4).sum(), x),
          type + " slopes");
    }
  }

  @Test
  void tailsKeepTheirDigits() {
    double tiny = Math.exp(-50);
    assertDigits(tiny, Activations::softplus, -50);
    assertDigits(-tiny, Activations::logSigmoid, 50);
    assertDigits(-50 * tiny, Activations::silu, -50);
    assertDigits(-50 * tiny, Activations::mish, -50);
    assertDigits(-1e-12, Activations::elu, -1e-12f);
    // SciPy's norm.cdf(-8).
    assertDigits(-8 * 6.22096057427174e-16, Activations::gelu, -8);
    double inner = Math.sqrt(2 / Math.PI) * (6 + 0.044715 * 216);
    assertDigits(-6 / (1 + Math.exp(2 * inner)), Activations::geluTanh, -6);
  }

  @Test
  void slopesAtZeroAreThoseOfTheSmoothFunctions() {
    List<UnaryOperator<Tensor>> calls =
        List.of(
            Activations::softplus,
            Activations::logSigmoid,
            Activations::silu,
            Activations::gelu,
            Activations::mish,
            Activations::elu,
            Activations::softsign);
    assertArrayEquals(
        new double[] {0.5, 0.5, 0.5, 0.5, 0.6, 1, 1},
        calls.stream().mapToDouble(call -> grad(call, tensor(0.0)).item()).toArray(),
        1e-15);
    assertEquals(0.25, grad(grad(Activations::softplus)).apply(tensor(0.0)).item(), 1e-15);
  }

  @Test
  void gluRefusesAnOddAxis() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Activations.glu(ones(3, 2), 0))
        .withMessageContaining("even size");
  }

  private static void assertDigits(double expected, UnaryOperator<Tensor> call, float x) {
    assertEquals(expected, call.apply(tensor(x)).item(), 1e-5 * Math.abs(expected));
  }
}
