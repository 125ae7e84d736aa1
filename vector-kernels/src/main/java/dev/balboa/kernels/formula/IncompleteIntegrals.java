package dev.balboa.kernels.formula;

import java.util.function.IntToDoubleFunction;

/**
 * The regularised incomplete gamma and beta functions.
 *
 * <p>Near a distribution's mean, the series and fractions need as many terms as the root of its
 * parameters. For huge ones, Temme's uniform expansion around the normal distribution takes over.
 */
public final class IncompleteIntegrals {
  static final int MOST_TERMS = 1 << 20;
  private static final double EPSILON = 0x1p-52;

  /** From here on, the second term of Temme's expansion is below the rounding of the first. */
  static final double HUGE = 1e8;

  /** Further from the mean than this share of it, the series and fractions are short. */
  static final double NEAR = 0.01;

  /** Below this parameter, the upper tail is small even near 0. */
  private static final double SMALL = 0.25;

  /** Stands in for a denominator of 0. */
  private static final double TINY = 1e-300;

  private IncompleteIntegrals() {}

  /** Returns the share of the gamma function's integral that lies below x. */
  public static double lowerGamma(double a, double x) {
    if (x == 0) {
      return 0;
    } else if (!(a > 0 && x > 0)) {
      return Double.NaN;
    } else if (a >= HUGE && Math.abs(x - a) < NEAR * a) {
      return temme((x - a) / Math.sqrt(a), skew((x - a) / a) / Math.sqrt(a));
    }
    return x < a + 1 ? gammaSeries(a, x) : 1 - gammaFraction(a, x);
  }

  /** Returns the share that lies above x, which keeps its digits where it is small. */
  public static double upperGamma(double a, double x) {
    if (!(a > 0 && x >= 0)) {
      return Double.NaN;
    } else if (a >= HUGE && Math.abs(x - a) < NEAR * a) {
      return temme((a - x) / Math.sqrt(a), -skew((x - a) / a) / Math.sqrt(a));
    }
    if (x >= a + 1) {
      return gammaFraction(a, x);
    }
    return a < SMALL && x > 0 ? upperOfSmallShape(a, x) : 1 - gammaSeries(a, x);
  }

  /** Returns the share of the beta function's integral that lies below x. */
  public static double beta(double a, double b, double x) {
    if (!(a > 0 && b > 0 && x >= 0 && x <= 1)) {
      return Double.NaN;
    } else if (x == 0 || x == 1) {
      return x;
    }
    double total = a + b;
    double excess = betaExcess(a, b, x);
    if (Math.min(a, b) >= HUGE && Math.abs(excess) < NEAR * Math.min(a, b)) {
      double deviation = Math.sqrt(a * (b / total));
      double skew = (b * skew(excess / a) / a - a * skew(-excess / b) / b) / total;
      return temme(excess / deviation, skew * deviation);
    }
    double scale = Math.exp(logBetaScale(a, b, x));
    return x < (a + 1) / (total + 2)
        ? scale * betaFraction(a, b, x)
        : 1 - scale * betaFraction(b, a, 1 - x);
  }

  /** Returns how far x is above the beta distribution's mean, times {@code a + b}. */
  static double betaExcess(double a, double b, double x) {
    return x < 0.5 ? Math.fma(a + b, x, -a) : Math.fma(a + b, x - 1, b);
  }

  /**
   * Returns the logarithm of {@code x^a (1 - x)^b / B(a, b)}, in terms that stay small for large
   * parameters.
   */
  static double logBetaScale(double a, double b, double x) {
    double total = a + b;
    return logGammaScale(a, total * x)
        + logGammaScale(b, total * (1 - x))
        - logGammaScale(total, total);
  }

  /**
   * Returns the share of a nearly normal distribution that lies below z deviations from its mean.
   *
   * @param skew makes the density's exponent {@code -z^2 (1 + skew * z) / 2}
   */
  static double temme(double z, double skew) {
    double stretch = Math.sqrt(1 + skew * z);
    double exponent = z * z * (1 + skew * z) / 2;
    double tail = upperGamma(0.5, exponent) / 2;
    double correction = -skew / (stretch * (1 + stretch) * Math.sqrt(2 * Math.PI));
    return (z < 0 ? tail : 1 - tail) + correction * Math.exp(-exponent);
  }

  /** Returns the h for which {@code u - log1p(u)} is {@code u^2 (1 + h u) / 2}, for a small u. */
  static double skew(double u) {
    double sum = 0;
    for (int n = 11; n >= 3; n--) {
      sum = -2.0 / n - u * sum;
    }
    return sum;
  }

  private static double gammaSeries(double a, double x) {
    if (x == 0 || Double.isInfinite(a)) {
      return 0;
    }
    double term = 1;
    double sum = 1;
    for (int n = 1; n < MOST_TERMS; n++) {
      term *= x / (a + n);
      sum += term;
      if (term < sum * EPSILON) {
        return Math.exp(logGammaScale(a, x)) * sum / a;
      }
    }
    return Double.NaN;
  }

  /** Subtracts the alternating series of the lower tail from 1, with its first term apart. */
  private static double upperOfSmallShape(double a, double x) {
    double logFirst = a * Math.log(x) - ScalarMath.lgammaNearOne(a);
    double term = 1;
    double rest = 0;
    for (int n = 1; Math.abs(term) > EPSILON * Math.abs(rest); n++) {
      term *= -x / n;
      rest += term / (a + n);
    }
    return -Math.expm1(logFirst) - a * Math.exp(logFirst) * rest;
  }

  private static double gammaFraction(double a, double x) {
    if (Double.isInfinite(x)) {
      return Double.isInfinite(a) ? Double.NaN : 0;
    }
    return Math.exp(logGammaScale(a, x))
        / continuedFraction(n -> n * (a - n), n -> x - a + 2.0 * n + 1);
  }

  private static double betaFraction(double a, double b, double x) {
    IntToDoubleFunction numerator =
        n -> {
          int m = n / 2;
          double product = n % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m);
          return product * x / ((a + (n - 1)) * (a + n));
        };
    return 1 / (a * continuedFraction(numerator, _ -> 1));
  }

  /** Returns {@code b(0) + a(1) / (b(1) + a(2) / ...)}, by Lentz's method. */
  private static double continuedFraction(IntToDoubleFunction a, IntToDoubleFunction b) {
    double value = nonzero(b.applyAsDouble(0));
    double upper = value;
    double lower = 0;
    for (int n = 1; n < MOST_TERMS && !Double.isNaN(value); n++) {
      upper = nonzero(b.applyAsDouble(n) + a.applyAsDouble(n) / upper);
      lower = 1 / nonzero(b.applyAsDouble(n) + a.applyAsDouble(n) * lower);
      value *= upper * lower;
      if (Math.abs(upper * lower - 1) <= EPSILON) {
        return value;
      }
    }
    return Double.NaN;
  }

  private static double nonzero(double x) {
    return x == 0 ? TINY : x;
  }

  /** Returns the logarithm of {@code x^a exp(-x) / gamma(a)}. */
  static double logGammaScale(double a, double x) {
    if (a < 100) {
      return a * Math.log(x) - x - ScalarMath.lgamma(a);
    }
    // Those three terms would cancel, so Stirling's series takes the place of the last.
    double excess = (x - a) / a;
    double logRatio = excess < -0.5 ? Math.log(x / a) : Math.log1p(excess);
    double series = (1.0 / 12 - (1.0 / 360 - 1 / (1260 * a * a)) / (a * a)) / a;
    return a * (logRatio - excess) + 0.5 * Math.log(a / (2 * Math.PI)) - series;
  }
}
