package dev.balboa.kernels.formula;

import static dev.balboa.kernels.formula.IncompleteIntegrals.HUGE;
import static dev.balboa.kernels.formula.IncompleteIntegrals.MOST_TERMS;
import static dev.balboa.kernels.formula.IncompleteIntegrals.NEAR;
import static dev.balboa.kernels.formula.IncompleteIntegrals.logGammaScale;

import java.util.function.IntFunction;

/**
 * The derivatives of special functions by their parameters, of any order from 1. They have no
 * closed form, so these are the functions' own expansions, in {@link Jet}s.
 */
public final class ParameterDerivatives {
  /** After so many terms, the Euler-Maclaurin formula gives the rest of zeta for any exponent. */
  private static final int ZETA_TERMS = 16;

  /** From here on, three terms of Stirling's series are enough. */
  private static final double LARGE = 100;

  private ParameterDerivatives() {}

  /** Returns a derivative of {@link IncompleteIntegrals#lowerGamma} by a. */
  public static double lowerGamma(int order, double shape, double x) {
    if (!(shape > 0 && x >= 0)) {
      return Double.NaN;
    } else if (x == 0 || Double.isInfinite(x) || Double.isInfinite(shape)) {
      return 0;
    }
    Jet a = Jet.zero(order, 0).first(shape);
    if (shape >= HUGE && Math.abs(x - shape) < NEAR * shape) {
      Jet excess = a.constant(x).sub(a);
      return temme(excess.div(a.sqrt()), skew(excess.div(a)).div(a.sqrt())).derivative();
    }
    // This is x^a exp(-x) / gamma(a + 1), whose derivatives stay small for a tiny a.
    Jet scale =
        a.mul(Math.log(x))
            .sub(a.add(1).lgamma())
            .withValue(logGammaScale(shape, x) - Math.log(shape))
            .exp();
    if (x < shape + 1) {
      return scale.mul(gammaSeries(a, x)).derivative();
    }
    Jet fraction =
        continuedFraction(n -> a.add(-n).mul(n), n -> a.constant(x).sub(a).add(2.0 * n + 1));
    return -scale.mul(a).mul(fraction).derivative();
  }

  /** Returns a derivative of {@link IncompleteIntegrals#beta}, of some orders in its parameters. */
  public static double beta(int firstOrder, int secondOrder, double p, double q, double x) {
    if (!(p > 0 && q > 0 && x >= 0 && x <= 1)) {
      return Double.NaN;
    } else if (x == 0 || x == 1) {
      return 0;
    }
    Jet zero = Jet.zero(firstOrder, secondOrder);
    Jet a = zero.first(p);
    Jet b = zero.second(q);
    Jet total = a.add(b);
    Jet excess = total.mul(x).sub(a).withValue(IncompleteIntegrals.betaExcess(p, q, x));
    if (Math.min(p, q) >= HUGE && Math.abs(excess.value()) < NEAR * Math.min(p, q)) {
      Jet deviation = a.mul(b.div(total)).sqrt();
      Jet skew = b.div(a).mul(skew(excess.div(a))).sub(a.div(b).mul(skew(excess.div(b).mul(-1))));
      return temme(excess.div(deviation), skew.div(total).mul(deviation)).derivative();
    }
    Jet logPowers = a.mul(Math.log(x)).add(b.mul(Math.log1p(-x)));
    Jet logScale = logPowers.withValue(IncompleteIntegrals.logBetaScale(p, q, x));
    return x < (p + 1) / (p + q + 2)
        ? betaTail(a, b, x, logScale).derivative()
        : -betaTail(b, a, 1 - x, logScale).derivative();
  }

  /**
   * Returns a derivative of {@link ScalarMath#hurwitzZeta} by s. It has none for a q of 0 or less.
   */
  public static double zeta(int order, double exponent, double q) {
    if (!(exponent > 1 && q > 0)) {
      return Double.NaN;
    }
    Jet s = Jet.zero(order, 0).first(Math.min(exponent, Double.MAX_VALUE / 1e3));
    Jet sum = s.constant(0);
    for (int k = 0; k < ZETA_TERMS; k++) {
      sum = sum.add(s.mul(-Math.log(q + k)).exp());
    }
    double z = q + ZETA_TERMS;
    Jet power = s.mul(-Math.log(z)).exp();
    sum = sum.add(s.add(-1).mul(-Math.log(z)).exp().div(s.add(-1))).add(power.mul(0.5));
    Jet term = power.mul(s).mul(0.5 / z);
    for (int k = 1; k <= ScalarMath.BERNOULLI.length; k++) {
      sum = sum.add(term.mul(ScalarMath.BERNOULLI[k - 1]));
      term =
          term.mul(s.add(2 * k - 1)).mul(s.add(2 * k)).mul(1 / ((2 * k + 1) * (2 * k + 2) * z * z));
    }
    return sum.derivative();
  }

  private static Jet gammaSeries(Jet a, double x) {
    Jet term = a.constant(1);
    Jet sum = term;
    for (int n = 1; n < MOST_TERMS; n++) {
      term = term.mul(x).div(a.add(n));
      if (!term.changes(sum)) {
        return sum;
      }
      sum = sum.add(term);
    }
    return sum.mul(Double.NaN);
  }

  /**
   * Returns the lower tail.
   *
   * @param logScale has the value of {@code log(x^a (1 - x)^b / B(a, b))}, and the derivatives of
   *     the powers alone
   */
  private static Jet betaTail(Jet a, Jet b, double x, Jet logScale) {
    Jet total = a.add(b);
    // No gamma function is taken of a tiny parameter, whose derivatives would be huge, and cancel.
    Jet logGammas =
        a.value() > b.value()
            ? logRise(a.add(1), b).sub(b.add(1).lgamma())
            : logRise(b.add(1), a).sub(a.add(1).lgamma());
    Jet scale =
        logScale
            .add(logGammas)
            .add(b.value() > a.value() ? a.div(b).log1p().mul(-1) : b.div(total).log())
            .withValue(logScale.value() - Math.log(a.value()))
            .exp();
    IntFunction<Jet> numerator =
        n -> {
          int m = n / 2;
          Jet product = n % 2 == 0 ? b.add(-m).mul(m) : a.add(m).mul(total.add(m)).mul(-1);
          return (n == 1 ? total.mul(-x) : product.mul(x).div(a.add(n - 1))).div(a.add(n));
        };
    return scale.mul(continuedFraction(numerator, _ -> a.constant(1)));
  }

  /** Returns {@code lgamma(x + step) - lgamma(x)}, with all its digits for a large x. */
  private static Jet logRise(Jet x, Jet step) {
    Jet end = x.add(step);
    if (x.value() < LARGE) {
      return end.lgamma().sub(x.lgamma());
    }
    return x.add(-0.5)
        .mul(step.div(x).log1p())
        .add(step.mul(end.log().add(-1)))
        .add(stirling(end).sub(stirling(x)));
  }

  private static Jet stirling(Jet x) {
    Jet square = x.inverse().div(x);
    return square.mul(1.0 / 1260).add(-1.0 / 360).mul(square).add(1.0 / 12).div(x);
  }

  /**
   * Returns {@code 1 / (b(0) + a(1) / (b(1) + ...))}, by Steed's method. It sums the changes from
   * one convergent to the next, which shrink without rounding noise.
   */
  private static Jet continuedFraction(IntFunction<Jet> a, IntFunction<Jet> b) {
    Jet ratio = b.apply(0).inverse();
    Jet change = ratio;
    Jet sum = ratio;
    int idle = 0;
    for (int n = 1; n < MOST_TERMS; n++) {
      Jet part = a.apply(n).mul(ratio);
      ratio = b.apply(n).add(part).inverse();
      change = change.mul(part).mul(ratio).mul(-1);
      // The beta function's changes are small and large by turns.
      idle = change.changes(sum) ? 0 : idle + 1;
      sum = sum.add(change);
      if (idle == 2) {
        return sum;
      }
    }
    return sum.mul(Double.NaN);
  }

  /** As {@link IncompleteIntegrals#temme}, but for its value. */
  private static Jet temme(Jet z, Jet skew) {
    Jet stretch = skew.mul(z).add(1).sqrt();
    Jet w = z.mul(stretch);
    Jet normal = w.through(n -> n == 0 ? 0 : normalDensity(n - 1, w.value()));
    Jet density = w.through(n -> normalDensity(n, w.value()));
    return normal.sub(density.mul(skew).div(stretch.mul(stretch.add(1))));
  }

  /** Returns a derivative of the standard normal density. */
  private static double normalDensity(int order, double x) {
    double before = 0;
    double now = Math.exp(-x * x / 2) / Math.sqrt(2 * Math.PI);
    for (int n = 0; n < order; n++) {
      double next = -x * now - n * before;
      before = now;
      now = next;
    }
    return now;
  }

  /** As {@link IncompleteIntegrals#skew}. */
  private static Jet skew(Jet u) {
    Jet sum = u.constant(0);
    for (int n = 11; n >= 3; n--) {
      sum = u.mul(sum).mul(-1).add(-2.0 / n);
    }
    return sum;
  }
}
