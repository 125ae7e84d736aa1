package dev.balboa.kernels;

import static dev.balboa.kernels.formula.Element.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.balboa.kernels.formula.ErrorFunction;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import dev.balboa.kernels.formula.GammaFunction;
import dev.balboa.kernels.formula.Hyperbolic;
import dev.balboa.kernels.formula.Logarithms;
import dev.balboa.kernels.formula.Powers;
import dev.balboa.kernels.formula.ScalarMath;
import dev.balboa.kernels.formula.Trigonometry;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds each function's stated bound against a double-precision reference, over float32's bit
 * patterns. {@code -Dulp.stride=1} takes all 2^32 of them, and prints the largest errors.
 */
class UlpSweepTest {
  /** A prime, so that the low bits take every value. */
  private static final long STRIDE = Long.getLong("ulp.stride", 8191);

  private static final long BLOCK = 1 << 14;

  /** What a stride would step over. */
  private static final float[] EDGES = {
    0, Float.MIN_VALUE, Float.MIN_NORMAL, 0.5f, 1, Float.MAX_VALUE, Float.POSITIVE_INFINITY
  };

  record Bound(String name, UnaryOperator<Expr> ours, DoubleUnaryOperator exact, double ulps) {
    @Override
    public String toString() {
      return name;
    }
  }

  private record Miss(double ulps, float input) {
    Miss orWorse(Miss other) {
      return other.ulps > ulps ? other : this;
    }
  }

  static List<Bound> bounds() {
    return List.of(
        new Bound("exp", Functions::exp, Math::exp, 1.5),
        new Bound("expm1", Functions::expm1, Math::expm1, 2),
        new Bound("log", Logarithms::log, Math::log, 1),
        new Bound("log1p", Logarithms::log1p, Math::log1p, 2),
        new Bound("tanh", Functions::tanh, Math::tanh, 3),
        new Bound("sigmoid", Functions::sigmoid, x -> 1 / (1 + Math.exp(-x)), 3),
        new Bound("erf", ErrorFunction::erf, UlpSweepTest::erf, 2),
        new Bound("erfc", ErrorFunction::erfc, UlpSweepTest::erfc, 8),
        new Bound(
            "gelu", ErrorFunction::gelu, x -> Math.max(x, -100) * erfc(-x / Math.sqrt(2)) / 2, 8),
        new Bound("erfinv", ErrorFunction::erfinv, UlpSweepTest::erfinv, 4),
        new Bound(
            "lgamma", x -> GammaFunction.lgamma(x.abs()), x -> ScalarMath.lgamma(Math.abs(x)), 8),
        new Bound("log2", Logarithms::log2, x -> Math.log(x) / Math.log(2), 1),
        new Bound("log10", Logarithms::log10, Math::log10, 1),
        new Bound("cbrt", Powers::cbrt, Math::cbrt, 1),
        new Bound("pow of", x -> Powers.pow(x, x.like(1.7f)), x -> Math.pow(x, 1.7f), 1),
        new Bound("odd pow of", x -> Powers.pow(x, x.like(-251)), x -> Math.pow(x, -251), 1),
        new Bound("pow by", x -> Powers.pow(x.like(1.41f), x), x -> Math.pow(1.41f, x), 1),
        new Bound("hypot", x -> Powers.hypot(x, x.like(0.7f)), x -> Math.hypot(x, 0.7f), 1.5),
        new Bound("sin", Trigonometry::sin, Math::sin, 2),
        new Bound("cos", Trigonometry::cos, Math::cos, 2),
        new Bound("tan", Trigonometry::tan, Math::tan, 4),
        new Bound("asin", Trigonometry::asin, Math::asin, 2.5),
        new Bound("acos", Trigonometry::acos, Math::acos, 2),
        new Bound("atan", Trigonometry::atan, Math::atan, 2.5),
        new Bound(
            "atan2 of", x -> Trigonometry.atan2(x, x.like(1.7f)), x -> Math.atan2(x, 1.7f), 3),
        new Bound(
            "atan2 by", x -> Trigonometry.atan2(x.like(-0.3f), x), x -> Math.atan2(-0.3f, x), 3),
        new Bound("sinh", Hyperbolic::sinh, Math::sinh, 2.5),
        new Bound("cosh", Hyperbolic::cosh, Math::cosh, 2),
        new Bound("asinh", Hyperbolic::asinh, UlpSweepTest::asinh, 2.5),
        new Bound(
            "acosh",
            Hyperbolic::acosh,
            x -> Math.log(x + Math.sqrt(x - 1) * Math.sqrt(x + 1)),
            2.5),
        new Bound("atanh", Hyperbolic::atanh, x -> (Math.log1p(x) - Math.log1p(-x)) / 2, 3));
  }

  @ParameterizedTest
  @MethodSource("bounds")
  void staysWithinItsBound(Bound bound) {
    Elementwise kernel =
        Elementwise.of(bound.name(), List.of(FLOAT32), FLOAT32, v -> bound.ours().apply(v.get(0)));
    long count = Math.ceilDiv(1L << 32, STRIDE);
    Miss atEdges = worst(kernel, bound, 2L * EDGES.length, UlpSweepTest::edge);
    Miss worst =
        LongStream.range(0, Math.ceilDiv(count, BLOCK))
            .parallel()
            .map(block -> block * BLOCK)
            .mapToObj(first ->
                worst(kernel, bound, Math.min(BLOCK, count - first), i -> (first + i) * STRIDE))
            .reduce(atEdges, Miss::orWorse);
    String finding = "%s: %.4f ULP at %s".formatted(bound, worst.ulps(), worst.input());
    if (System.getProperty("ulp.stride") != null) {
      IO.println(finding);
    }
    assertThat(worst.ulps()).as(finding).isLessThanOrEqualTo(bound.ulps());
  }

  /** The values are SciPy's. */
  @ParameterizedTest
  @CsvSource({
    "1e-20, 1.1283791670955125e-20, 1.0",
    "-0.5, -0.5204998778130465, 1.5204998778130465",
    "1.999, 0.9953015566513705, 0.0046984433486294865",
    "2, 0.9953222650189527, 0.004677734981047266",
    "-3, -0.9999779095030014, 1.9999779095030015",
    "10, 1.0, 2.0884875837625446e-45"
  })
  void referencesHaveDigitsToSpare(double x, double erf, double erfc) {
    assertThat(erf(x)).isCloseTo(erf, withinPercentage(1e-9));
    assertThat(erfc(x)).isCloseTo(erfc, withinPercentage(1e-9));
  }

  @Test
  void wrongSpecialValuesCountAsInfiniteErrors() {
    assertThat(ulps(1 + 0x1p-22f, 1)).isEqualTo(2);
    assertThat(ulps(Float.MIN_VALUE, 0x1p-150)).isEqualTo(0.5);
    assertThat(ulps(0f, -0.0)).isInfinite();
    assertThat(ulps(Float.NaN, 1)).isInfinite();
    assertThat(ulps(1, Double.NaN)).isInfinite();
    assertThat(ulps(Float.MAX_VALUE, 1e39)).isInfinite();
  }

  private static long edge(long index) {
    float magnitude = EDGES[(int) index / 2];
    return Float.floatToRawIntBits(index % 2 == 0 ? magnitude : -magnitude);
  }

  private static Miss worst(Elementwise kernel, Bound bound, long count, LongUnaryOperator bits) {
    try (Arena arena = Arena.ofConfined()) {
      Buffer x = Buffer.ofBits(arena, FLOAT32, count, bits);
      Buffer y = Buffer.dirty(arena, FLOAT32, count);
      kernel.run(new long[] {count}, y.dense(count), x.dense(count));
      Miss worst = new Miss(0, 0);
      for (long i = 0; i < count; i++) {
        double error = ulps((float) y.get(i), bound.exact().applyAsDouble(x.get(i)));
        if (error > worst.ulps()) {
          worst = new Miss(error, (float) x.get(i));
        }
      }
      return worst;
    }
  }

  /** NaN, an infinity and an exact zero must be met exactly, and any zero must have its sign. */
  private static double ulps(float actual, double exact) {
    float rounded = (float) exact;
    if (!Float.isFinite(rounded) || !Float.isFinite(actual) || exact == 0) {
      return Float.compare(actual, rounded) == 0 ? 0 : Double.POSITIVE_INFINITY;
    }
    if (actual == 0 && Math.copySign(1, actual) != Math.signum(exact)) {
      return Double.POSITIVE_INFINITY;
    }
    int exponent = Math.max(Math.getExponent(exact), Float.MIN_EXPONENT);
    return Math.scalb(Math.abs(actual - exact), Float.PRECISION - 1 - exponent);
  }

  /** By the Maclaurin series, which shares nothing with the fitted polynomials under test. */
  private static double erf(double x) {
    if (Double.isNaN(x) || Math.abs(x) >= 2) {
      return Math.copySign(1 - erfcOfLarge(Math.abs(x)), x);
    }
    double sum = 1;
    double power = 1;
    for (int n = 1; Math.abs(power) > 1e-17; n++) {
      power *= -x * x / n;
      sum += power / (2 * n + 1);
    }
    return 2 / Math.sqrt(Math.PI) * x * sum;
  }

  private static double erfc(double x) {
    return x >= 2 ? erfcOfLarge(x) : 1 - erf(x);
  }

  /** By Laplace's continued fraction. From 28 on the result underflows. */
  private static double erfcOfLarge(double x) {
    if (x >= 28) {
      return 0;
    }
    double fraction = x;
    for (int n = 60; n > 0; n--) {
      fraction = x + n / 2.0 / fraction;
    }
    return Math.exp(-x * x) / Math.sqrt(Math.PI) / fraction;
  }

  private static double asinh(double x) {
    double a = Math.abs(x);
    return Math.copySign(a < 1e-5 ? a : Math.log(a + Math.sqrt(a * a + 1)), x);
  }

  /** By Newton's steps, which approach from below since the function is concave. */
  private static double erfinv(double y) {
    double a = Math.abs(y);
    if (!(a < 1)) {
      return a == 1 ? y * Double.POSITIVE_INFINITY : Double.NaN;
    }
    double x = 0;
    for (double step = 1; step > 1e-11 * x; x += step) {
      step = (x < 2 ? a - erf(x) : erfc(x) - (1 - a)) * Math.exp(x * x) * Math.sqrt(Math.PI) / 2;
    }
    return Math.copySign(x, y);
  }
}
