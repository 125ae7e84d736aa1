package dev.balboa.internal.ops.random;

import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.linalg.Decompositions;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Types;
import java.util.List;

/** Finds a matrix that gives independent normal draws some covariance. */
public final class CovarianceRoot {
  /** How many roundings a correlation may be off by. */
  private static final int ROUNDINGS = 64;

  private CovarianceRoot() {}

  /**
   * Returns, in float64, the Cholesky factor, or for a singular covariance its scaled eigenvectors.
   */
  public static Tensor of(String op, Tensor mean, Tensor covariance) {
    if (Dispatch.usable(op, mean).rank() != 1
        || !Dispatch.usable(op, covariance).shape().equals(mean.shape().append(mean.size(0)))) {
      throw new InvalidShapeException(
          "%s: needs a vector, and a square matrix of its length, not %s."
              .formatted(op, Axes.describe(mean, covariance)));
    }
    double noise = ROUNDINGS * mean.size(0) * Types.floating(covariance.dtype()).finfo().eps();
    Tensor wide = covariance.cast(FLOAT64);
    Tensor variances = stopGradient(wide).diagonal();
    Tensor units = where(variances.gt(0), variances.sqrt(), 1);
    Tensor given = wide.div(units).div(units.expandDims(1));
    Tensor correlations = given.add(given.transpose()).mul(0.5);
    Tensor least = Decompositions.eigvalsh(stopGradient(correlations), true).min();
    Tensor isValid = given.sub(correlations).abs().le(noise).all().logicalAnd(least.ge(-noise));
    Tensor checked =
        RuntimeCheck.that(
            op,
            isValid,
            "the covariance must be symmetric, with no negative eigenvalue",
            correlations);
    return cond(
            least.gt(noise),
            () -> Decompositions.cholesky(checked, true),
            () -> {
              List<Tensor> eigh = Decompositions.eigh(checked, true);
              return eigh.get(1).mul(where(eigh.get(0).gt(noise), eigh.get(0), 0).sqrt());
            })
        .mul(units.expandDims(1));
  }
}
