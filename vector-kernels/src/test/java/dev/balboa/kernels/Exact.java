package dev.balboa.kernels;

import static java.math.BigDecimal.ONE;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;

/** Functions to 60 digits, by series and Newton's steps, which share nothing with the kernels. */
final class Exact {
  static final MathContext DIGITS = new MathContext(60);
  private static final BigDecimal PI =
      new BigDecimal("3.141592653589793238462643383279502884197169399375105820974944592307816406");
  private static final BigDecimal ROOT_PI = PI.sqrt(DIGITS);
  private static final BigDecimal HALF = new BigDecimal("0.5");

  private Exact() {}

  static BigDecimal decimal(double x) {
    return new BigDecimal(x);
  }

  static BigDecimal over(BigDecimal a, BigDecimal b) {
    return a.divide(b, DIGITS);
  }

  /** Sums a series in which each term is the last times a factor, over a number. */
  private static BigDecimal series(BigDecimal first, BigDecimal factor, IntUnaryOperator divisor) {
    BigDecimal sum = first;
    BigDecimal term = first;
    for (int n = 1; term.abs().compareTo(sum.abs().movePointLeft(60)) > 0; n++) {
      term = over(term.multiply(factor), decimal(divisor.applyAsInt(n)));
      sum = sum.add(term, DIGITS);
    }
    return sum;
  }

  static BigDecimal exp(BigDecimal x) {
    return series(ONE, over(x, decimal(4096)), n -> n).pow(4096, DIGITS);
  }

  static BigDecimal log(BigDecimal x) {
    return solve(Math.log(x.doubleValue()), y -> ONE.subtract(over(x, exp(y))));
  }

  static BigDecimal sin(BigDecimal x) {
    BigDecimal r = x.remainder(PI.add(PI)).round(DIGITS);
    return series(r, r.multiply(r, DIGITS).negate(), n -> 2 * n * (2 * n + 1));
  }

  static BigDecimal cos(BigDecimal x) {
    return sin(x.add(PI.multiply(HALF)));
  }

  static BigDecimal atan2(BigDecimal y, BigDecimal x) {
    return solve(
        Math.atan2(y.doubleValue(), x.doubleValue()),
        angle -> {
          BigDecimal sin = sin(angle);
          BigDecimal cos = cos(angle);
          return over(
              x.multiply(sin).subtract(y.multiply(cos)), x.multiply(cos).add(y.multiply(sin)));
        });
  }

  static BigDecimal erfc(BigDecimal x) {
    BigDecimal square = x.multiply(x, DIGITS);
    BigDecimal density = over(exp(square.negate()), ROOT_PI);
    if (x.doubleValue() < 6) {
      return ONE.subtract(series(x.add(x), square.add(square), n -> 2 * n + 1).multiply(density));
    }
    BigDecimal fraction = x;
    for (int n = 60; n > 0; n--) {
      fraction = x.add(over(decimal(n / 2.0), fraction));
    }
    return over(density, fraction);
  }

  /** Starts from an estimate that has a few digits. */
  static BigDecimal erfinv(BigDecimal y, double estimate) {
    return solve(
        estimate,
        x ->
            ONE.subtract(erfc(x))
                .subtract(y)
                .multiply(exp(x.multiply(x)))
                .multiply(ROOT_PI)
                .multiply(HALF));
  }

  /** By Stirling's series, 200 further on. */
  static BigDecimal lgamma(BigDecimal x) {
    BigDecimal product = ONE;
    BigDecimal z = x;
    for (; z.doubleValue() < 200; z = z.add(ONE)) {
      product = over(product.multiply(z), decimal(64));
    }
    BigDecimal sum =
        z.subtract(HALF).multiply(log(z)).subtract(z).add(log(PI.add(PI)).multiply(HALF));
    int[] divisors = {12, -360, 1260, -1680, 1188};
    for (int k = 0; k < divisors.length; k++) {
      sum = sum.add(over(ONE, z.pow(2 * k + 1, DIGITS).multiply(decimal(divisors[k]))));
    }
    return sum.subtract(log(product)).subtract(z.subtract(x).multiply(log(decimal(64))));
  }

  private static BigDecimal solve(double estimate, UnaryOperator<BigDecimal> newtonStep) {
    BigDecimal x = decimal(estimate);
    for (int step = 0; step < 2; step++) {
      x = x.subtract(newtonStep.apply(x), DIGITS);
    }
    return x;
  }
}
