package dev.balboa.kernels.formula;

import static dev.balboa.kernels.formula.Functions.polynomial;

/** The error function and its complement, from Chebyshev fits that were made at 50 digits. */
public final class ErrorFunction {
  /** {@code erf(x) / x - 1} in powers of {@code x^2}, up to 1. */
  private static final double[] NEAR_ZERO_FLOAT = {
    0.128379166,
    -0.376126267,
    0.112835947,
    -0.026854212,
    0.00518908742,
    -0.000801686429,
    7.87587506e-05
  };

  private static final double[] NEAR_ZERO_DOUBLE = {
    0.1283791670955126,
    -0.3761263890318375,
    0.11283791670954879,
    -0.026866170645076792,
    0.0052239776248180145,
    -0.000854832698083379,
    0.0001205533111164271,
    -1.4925595266831182e-05,
    1.6461000484121368e-06,
    -1.6350312701054695e-07,
    1.4659775274047436e-08,
    -1.1372848856791674e-09,
    5.957176147748911e-11
  };

  /** {@code erfc(x) exp(x^2) (1 + 2x)} in powers of {@code (x - 3) / (x + 3)}, until underflow. */
  private static final double[] TAIL_FLOAT = {
    1.2530081,
    -0.135621029,
    -0.0475659378,
    0.129641801,
    -0.119221418,
    0.0683619346,
    -0.0240114554,
    0.00221381224,
    0.00221416337,
    -0.000173111229
  };

  private static final double[] TAIL_DOUBLE = {
    1.2530080582697296,
    -0.13562110612458067,
    -0.04756229435344678,
    0.12964515870270424,
    -0.11927366341550831,
    0.06830802734584887,
    -0.02377051491462131,
    0.002529391787553333,
    0.0018886903157384679,
    -0.0007798320314835744,
    -0.00010515951067996811,
    0.00012509811635125315,
    4.948213424354557e-06,
    -2.009650949407329e-05,
    -7.277106356633066e-07,
    3.4637351925482757e-06,
    3.491102141016241e-07,
    -6.046584107346239e-07,
    -1.3113786835184808e-07,
    9.1607396139453e-08,
    3.2861553413518606e-08,
    -8.41999735576772e-09,
    -4.176819666003772e-09
  };

  private ErrorFunction() {}

  /** Returns the error function, within 2 ULP. */
  public static Expr erf(Expr x) {
    Expr far = Functions.copySign(x.like(1).sub(tail(x.abs())), x);
    return x.abs().lt(1).select(nearZero(x), far);
  }

  /** Returns {@code 1 - erf(x)}, within 8 ULP. */
  public static Expr erfc(Expr x) {
    Expr tail = tail(x.abs());
    return x.abs()
        .lt(0.5)
        .select(x.like(1).sub(nearZero(x)), x.lt(0).select(x.like(2).sub(tail), tail));
  }

  /** Returns the x whose error function is y. */
  public static double inverse(double y) {
    double magnitude = Math.abs(y);
    if (!(magnitude < 1) || y == 0) {
      return magnitude == 1 ? y * Double.POSITIVE_INFINITY : y == 0 ? y : Double.NaN;
    }
    // Winitzki's estimate has three digits, and each of Halley's steps about triples them.
    double log = Math.log1p(-magnitude) + Math.log1p(magnitude);
    double middle = 2 / (Math.PI * 0.147) + log / 2;
    double x =
        magnitude < 0.01 ? magnitude : Math.sqrt(Math.sqrt(middle * middle - log / 0.147) - middle);
    for (int step = 0; step < 3; step++) {
      double density = Math.exp(-x * x);
      double excess =
          x < 1
              ? (x - magnitude) + x * horner(NEAR_ZERO_DOUBLE, x * x)
              : (1 - magnitude) - density * horner(TAIL_DOUBLE, (x - 3) / (x + 3)) / (1 + 2 * x);
      x -= excess / (2 / Math.sqrt(Math.PI) * density + x * excess);
    }
    return Math.copySign(x, y);
  }

  private static Expr nearZero(Expr x) {
    return polynomial(x.mul(x), x.lane() == Lane.FLOAT ? NEAR_ZERO_FLOAT : NEAR_ZERO_DOUBLE)
        .mulAdd(x, x);
  }

  private static Expr tail(Expr magnitude) {
    boolean single = magnitude.lane() == Lane.FLOAT;
    Expr x = magnitude.atMost(single ? 10.2 : 27.4);
    Expr scaled =
        polynomial(x.sub(3).div(x.add(3)), single ? TAIL_FLOAT : TAIL_DOUBLE).div(x.add(x).add(1));
    // The exponential would magnify the rounding of the square, so that is taken back out.
    Expr square = x.mul(x);
    Expr lost = x.neg().mulAdd(x, square);
    return scaled.mulAdd(lost, scaled).mul(Functions.exp(square.neg()));
  }

  private static double horner(double[] coefficients, double x) {
    double sum = 0;
    for (int i = coefficients.length - 1; i >= 0; i--) {
      sum = sum * x + coefficients[i];
    }
    return sum;
  }
}
