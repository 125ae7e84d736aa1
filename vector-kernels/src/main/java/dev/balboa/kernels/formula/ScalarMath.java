package dev.balboa.kernels.formula;

import java.util.stream.IntStream;

/** The functions of one or two numbers that {@link Math} lacks, or defines otherwise than C. */
public final class ScalarMath {
  private static final double LN2 = Math.log(2);
  private static final double EULER = 0.5772156649015329;

  /** The Bernoulli numbers B2, B4, ..., which are the terms of every asymptotic series here. */
  static final double[] BERNOULLI = {
    1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6, -3617.0 / 510
  };

  /** From here on those series reach full precision. */
  private static final double ASYMPTOTIC = 10;

  /** The series of {@code lgamma(1 + x) + EULER x}, from its second power on. */
  private static final double[] NEAR_ONE =
      IntStream.range(2, 30).mapToDouble(k -> (k % 2 == 0 ? 1 : -1) * zeta(k, 1) / k).toArray();

  private ScalarMath() {}

  /** Returns the logarithm to base 2, which is exact for a power of two. */
  public static double log2(double x) {
    double rounded = Math.rint(Math.log(x) / LN2);
    return Double.isFinite(rounded)
        ? rounded + Math.log(Math.scalb(x, (int) -rounded)) / LN2
        : rounded;
  }

  /** Returns a power as C does: 1 to any power is 1, and so is -1 to an infinite one. */
  public static double pow(double base, double exponent) {
    return base == 1 || (base == -1 && Double.isInfinite(exponent)) ? 1 : Math.pow(base, exponent);
  }

  /** Returns a power that wraps. The exponent is read as unsigned. */
  public static long wrappingPow(long base, long exponent) {
    long result = 1;
    long square = base;
    for (long rest = exponent; rest != 0; rest >>>= 1) {
      result *= (rest & 1) == 0 ? 1 : square;
      square *= square;
    }
    return result;
  }

  /** Returns the logarithm of the magnitude of the gamma function. */
  public static double lgamma(double x) {
    if (Double.isInfinite(x) || isPole(x)) {
      return Double.POSITIVE_INFINITY;
    } else if (x < -0.5) {
      return Math.log(Math.PI / Math.abs(Math.sin(Math.PI * (x - Math.rint(x))))) - lgamma(1 - x);
    } else if (Math.abs(x - 1) < 0.25) {
      return lgammaNearOne(x - 1);
    } else if (Math.abs(x - 2) < 0.25) {
      return lgammaNearOne(x - 2) + Math.log1p(x - 2);
    }
    double z = x;
    double product = 1;
    for (; z < ASYMPTOTIC; z++) {
      product *= z;
    }
    double series = 0;
    for (int k = BERNOULLI.length; k >= 1; k--) {
      series = series / (z * z) + BERNOULLI[k - 1] / (2 * k * (2 * k - 1));
    }
    return (z - 0.5) * (Math.log(z) - 1)
        + 0.5 * (Math.log(2 * Math.PI) - 1)
        + series / z
        - Math.log(Math.abs(product));
  }

  /** Returns the derivative of {@link #lgamma}. */
  public static double digamma(double x) {
    if (isPole(x)) {
      return x == 0 ? -1 / x : Double.NaN;
    } else if (x < -0.5) {
      return digamma(1 - x) - Math.PI / Math.tan(Math.PI * (x - Math.rint(x)));
    }
    double z = x;
    double shift = 0;
    for (; z < ASYMPTOTIC; z++) {
      shift += 1 / z;
    }
    double series = 0;
    for (int k = BERNOULLI.length; k >= 1; k--) {
      series = (series + BERNOULLI[k - 1] / (2 * k)) / (z * z);
    }
    return Math.log(z) - 0.5 / z - series - shift;
  }

  /** Returns a derivative of {@link #digamma}, of order 1 or more. */
  public static double polygamma(double order, double x) {
    double factor = 1;
    for (int k = 2; k <= order && Double.isFinite(factor); k++) {
      factor *= -k;
    }
    return factor * zeta(order + 1, x);
  }

  /** Returns the sum of {@code (q + k)^-s} over all k from 0, or NaN where it has no real value. */
  public static double hurwitzZeta(double s, double q) {
    if (!(s > 1)) {
      return s == 1 ? Double.POSITIVE_INFINITY : Double.NaN;
    }
    boolean undefined = isPole(q) ? s % 2 != 0 : q < 0 && s != Math.rint(s);
    // Java's 1 to an infinite power is NaN.
    return undefined ? Double.NaN : zeta(q > 0 ? Math.min(s, Double.MAX_VALUE) : s, q);
  }

  /** As {@link #hurwitzZeta}, for an s above 1 that is whole if x is negative. */
  private static double zeta(double s, double x) {
    if (isPole(x)) {
      return Double.POSITIVE_INFINITY;
    } else if (x < 0) {
      double fraction = x - Math.floor(x);
      return zeta(s, fraction) + Math.pow(-1, s) * (zeta(s, 1 - fraction) - zeta(s, 1 - x));
    }
    double z = x;
    double sum = 0;
    for (; z < ASYMPTOTIC + s; z++) {
      double power = Math.pow(z, -s);
      // For a large s the terms vanish long before the formula below holds.
      if (sum + power == sum || !Double.isFinite(power)) {
        return sum + power;
      }
      sum += power;
    }
    // The Euler-Maclaurin formula gives the rest.
    sum += Math.pow(z, 1 - s) / (s - 1) + 0.5 * Math.pow(z, -s);
    double term = s / 2 * Math.pow(z, -s - 1);
    for (int k = 1; k <= BERNOULLI.length; k++) {
      sum += BERNOULLI[k - 1] * term;
      term *= (s + 2 * k - 1) * (s + 2 * k) / ((2 * k + 1) * (2 * k + 2) * z * z);
    }
    return sum;
  }

  /** Returns {@code lgamma(1 + x)}, for an x within a quarter of 0. */
  static double lgammaNearOne(double x) {
    double sum = 0;
    for (int i = NEAR_ONE.length - 1; i >= 0; i--) {
      sum = sum * x + NEAR_ONE[i];
    }
    return sum * x * x - EULER * x;
  }

  private static boolean isPole(double x) {
    return x <= 0 && x == Math.rint(x);
  }
}
