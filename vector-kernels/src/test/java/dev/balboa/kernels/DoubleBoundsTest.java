package dev.balboa.kernels;

import static dev.balboa.kernels.Exact.DIGITS;
import static dev.balboa.kernels.Exact.atan2;
import static dev.balboa.kernels.Exact.cos;
import static dev.balboa.kernels.Exact.decimal;
import static dev.balboa.kernels.Exact.erfc;
import static dev.balboa.kernels.Exact.erfinv;
import static dev.balboa.kernels.Exact.exp;
import static dev.balboa.kernels.Exact.log;
import static dev.balboa.kernels.Exact.over;
import static dev.balboa.kernels.Exact.sin;
import static dev.balboa.kernels.formula.Element.FLOAT64;
import static java.math.BigDecimal.ONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.kernels.formula.ErrorFunction;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import dev.balboa.kernels.formula.GammaFunction;
import dev.balboa.kernels.formula.Hyperbolic;
import dev.balboa.kernels.formula.Logarithms;
import dev.balboa.kernels.formula.Powers;
import dev.balboa.kernels.formula.Trigonometry;
import java.lang.foreign.Arena;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds each function's stated bound in float64, on a sample, against 60 digits. {@code
 * -Dulp.samples=20000} takes more, and prints the largest errors.
 */
class DoubleBoundsTest {
  private static final int SAMPLES = Integer.getInteger("ulp.samples", 96);
  private static final BigDecimal TWO = BigDecimal.TWO;

  /** Half of the arguments are spread evenly over a range, and half by their magnitudes. */
  record Range(double low, double high) {
    double draw(Random random) {
      if (random.nextBoolean()) {
        return random.nextDouble(Math.max(low, -12), Math.min(high, 12));
      }
      double largest = Math.log(Math.max(-low, high));
      double x = Math.exp(random.nextDouble(largest > 100 && low == 0 ? -744 : -30, largest));
      return Math.clamp(
          low < 0 && random.nextBoolean() ? Math.max(low, 0) - x : Math.max(low, 0) + x,
          Math.nextUp(low),
          Math.nextDown(high));
    }
  }

  record Bound(
      String name,
      BinaryOperator<Expr> ours,
      BinaryOperator<BigDecimal> exact,
      double ulps,
      Range first,
      Range second) {
    @Override
    public String toString() {
      return name;
    }
  }

  private static Bound unary(
      String name,
      UnaryOperator<Expr> ours,
      UnaryOperator<BigDecimal> exact,
      double ulps,
      double low,
      double high) {
    Range range = new Range(low, high);
    return new Bound(name, (x, _) -> ours.apply(x), (x, _) -> exact.apply(x), ulps, range, range);
  }

  static List<Bound> bounds() {
    Range any = new Range(-1e200, 1e200);
    BinaryOperator<BigDecimal> pow = (x, y) -> exp(log(x).multiply(y));
    return List.of(
        unary("exp", Functions::exp, Exact::exp, 1.5, -740, 709),
        unary("expm1", Functions::expm1, x -> exp(x).subtract(ONE), 2, -50, 709),
        unary("tanh", Functions::tanh, x -> over(sinh(x), cosh(x)), 3, -30, 30),
        unary("sigmoid", Functions::sigmoid, x -> over(ONE, exp(x.negate()).add(ONE)), 3, -700, 50),
        unary("log", Logarithms::log, Exact::log, 1, 0, 1e308),
        unary("log1p", Logarithms::log1p, x -> log(x.add(ONE)), 2, -1, 1e308),
        unary("log2", Logarithms::log2, x -> over(log(x), log(TWO)), 1, 0, 1e308),
        unary("log10", Logarithms::log10, x -> over(log(x), log(BigDecimal.TEN)), 1, 0, 1e308),
        unary("cbrt", Powers::cbrt, x -> exp(over(log(x), decimal(3))), 1, 0, 1e308),
        new Bound("pow", Powers::pow, pow, 1, new Range(0, 1e6), new Range(-20, 20)),
        new Bound("high pow", Powers::pow, pow, 1, new Range(0.7, 1.43), new Range(-1950, 1950)),
        new Bound(
            "hypot", Powers::hypot, (x, y) -> x.pow(2).add(y.pow(2)).sqrt(DIGITS), 1.5, any, any),
        unary("sin", Trigonometry::sin, Exact::sin, 2, -1e15, 1e15),
        unary("cos", Trigonometry::cos, Exact::cos, 2, -1e15, 1e15),
        unary("tan", Trigonometry::tan, x -> over(sin(x), cos(x)), 4, -1e15, 1e15),
        unary("asin", Trigonometry::asin, x -> atan2(x, otherSide(x)), 2.5, -1, 1),
        unary("acos", Trigonometry::acos, x -> atan2(otherSide(x), x), 2, -1, 1),
        unary("atan", Trigonometry::atan, x -> atan2(x, ONE), 2.5, -1e20, 1e20),
        new Bound(
            "atan2",
            Trigonometry::atan2,
            Exact::atan2,
            3,
            new Range(-1e9, 1e9),
            new Range(-1e9, 1e9)),
        unary("sinh", Hyperbolic::sinh, DoubleBoundsTest::sinh, 2.5, -710, 710),
        unary("cosh", Hyperbolic::cosh, DoubleBoundsTest::cosh, 2, -710, 710),
        unary(
            "asinh",
            Hyperbolic::asinh,
            x -> log(x.add(x.pow(2).add(ONE).sqrt(DIGITS))),
            2.5,
            -5,
            1e300),
        unary(
            "acosh",
            Hyperbolic::acosh,
            x -> log(x.add(x.pow(2).subtract(ONE).sqrt(DIGITS))),
            2.5,
            1,
            1e30),
        unary(
            "atanh",
            Hyperbolic::atanh,
            x -> over(log(over(ONE.add(x), ONE.subtract(x))), TWO),
            3,
            -1,
            1),
        unary("erf", ErrorFunction::erf, x -> ONE.subtract(erfc(x)), 2, -7, 7),
        unary("erfc", ErrorFunction::erfc, Exact::erfc, 8, -7, 27.2),
        unary(
            "gelu",
            ErrorFunction::gelu,
            x -> over(x.multiply(erfc(over(x.negate(), TWO.sqrt(DIGITS)))), TWO),
            8,
            -38,
            9),
        unary(
            "erfinv",
            ErrorFunction::erfinv,
            y -> erfinv(y, roughErfinv(y.doubleValue())),
            4,
            -1,
            1),
        unary("lgamma", GammaFunction::lgamma, Exact::lgamma, 8, 0, 1e40));
  }

  @ParameterizedTest
  @MethodSource("bounds")
  void staysWithinItsBound(Bound bound) {
    Random random = new Random(bound.name().hashCode());
    try (Arena arena = Arena.ofConfined()) {
      Buffer x = Buffer.of(arena, FLOAT64, SAMPLES, _ -> bound.first().draw(random));
      Buffer y = Buffer.of(arena, FLOAT64, SAMPLES, _ -> bound.second().draw(random));
      Buffer result = Buffer.dirty(arena, FLOAT64, SAMPLES);
      Elementwise.of(
              "test",
              List.of(FLOAT64, FLOAT64),
              FLOAT64,
              v -> bound.ours().apply(v.get(0), v.get(1)))
          .run(new long[] {SAMPLES}, result.dense(SAMPLES), x.dense(SAMPLES), y.dense(SAMPLES));
      double worst = 0;
      for (int i = 0; i < SAMPLES; i++) {
        BigDecimal exact = bound.exact().apply(decimal(x.get(i)), decimal(y.get(i)));
        BigDecimal error = decimal(result.get(i)).subtract(exact).abs();
        double ulps = over(error, decimal(Math.ulp(exact.doubleValue()))).doubleValue();
        assertThat(ulps).as("at %s and %s", x.get(i), y.get(i)).isLessThanOrEqualTo(bound.ulps());
        worst = Math.max(worst, ulps);
      }
      if (System.getProperty("ulp.samples") != null) {
        IO.println("%s: %.3f ULP".formatted(bound, worst));
      }
    }
  }

  private static BigDecimal sinh(BigDecimal x) {
    return over(exp(x).subtract(exp(x.negate())), TWO);
  }

  private static BigDecimal cosh(BigDecimal x) {
    return over(exp(x).add(exp(x.negate())), TWO);
  }

  private static BigDecimal otherSide(BigDecimal x) {
    return ONE.subtract(x.pow(2)).sqrt(DIGITS);
  }

  /** Bisects, to the digits of a float and then some. */
  private static double roughErfinv(double y) {
    BigDecimal tail = ONE.subtract(decimal(Math.abs(y)));
    double x = 0;
    for (double step = 4; step > 1e-8; step /= 2) {
      x += erfc(decimal(x + step)).compareTo(tail) > 0 ? step : 0;
    }
    return Math.copySign(x, y);
  }
}
