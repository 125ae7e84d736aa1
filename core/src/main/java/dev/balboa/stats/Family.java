package dev.balboa.stats;

import static dev.balboa.Balboa.where;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.List;

/**
 * The standard forms of one kind of distribution. Each function takes float64 tensors, and the
 * shape parameters last.
 */
sealed interface Family permits NormalFamily, StudentFamily, GammaFamily, BetaFamily {
  String name();

  Tensor logDensity(Tensor x, List<Tensor> shapes);

  Tensor lowerTail(Tensor x, List<Tensor> shapes);

  Tensor upperTail(Tensor x, List<Tensor> shapes);

  /**
   * Returns where the lower or upper tail has some share, which is at most a half. All operands
   * have one shape.
   */
  Tensor quantile(Tensor share, Tensor isUpper, List<Tensor> shapes);

  /** Draws in some shape, which the parameters have too. */
  Tensor draw(Rng random, List<Tensor> shapes, Shape shape);

  /** Returns {@code factor log(x)}, which for a factor of 0 is 0 whatever the logarithm. */
  static Tensor timesLog(Tensor factor, Tensor log) {
    return factor.mul(where(factor.eq(0).logicalAnd(log.isInf()), 0, log));
  }
}
