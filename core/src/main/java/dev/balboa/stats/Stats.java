package dev.balboa.stats;

import static dev.balboa.Balboa.tensor;

import dev.balboa.Tensor;
import java.util.List;

/**
 * Continuous distributions, in their standard forms, under SciPy's names. Parameters that are
 * tensors broadcast.
 *
 * {@snippet :
 * Stats.norm().sf(tensor(10.0));                      // 7.6e-24
 * Stats.t(9).ppf(tensor(0.975));                      // 2.262
 * Stats.gamma(2).scale(3).logPdf(waits).sum();
 * }
 */
public final class Stats {
  private Stats() {}

  /** Returns the normal distribution of mean 0 and deviation 1. */
  public static Distribution norm() {
    return new Distribution(new NormalFamily(), List.of());
  }

  /** Returns Student's t distribution with so many degrees of freedom. */
  public static Distribution t(Tensor freedom) {
    return new Distribution(new StudentFamily(), List.of(freedom));
  }

  /** As {@link #t(Tensor)}. */
  public static Distribution t(double freedom) {
    return t(tensor(freedom));
  }

  /**
   * Returns the gamma distribution of some shape. A chi-squared one is {@code gamma(k /
   * 2.0).scale(2)}.
   */
  public static Distribution gamma(Tensor shape) {
    return new Distribution(new GammaFamily(), List.of(shape));
  }

  /** As {@link #gamma(Tensor)}. */
  public static Distribution gamma(double shape) {
    return gamma(tensor(shape));
  }

  /** Returns the beta distribution, whose density goes with {@code x^(a - 1) (1 - x)^(b - 1)}. */
  public static Distribution beta(Tensor a, Tensor b) {
    return new Distribution(new BetaFamily(), List.of(a, b));
  }

  /** As {@link #beta(Tensor, Tensor)}. */
  public static Distribution beta(double a, double b) {
    return beta(tensor(a), tensor(b));
  }
}
