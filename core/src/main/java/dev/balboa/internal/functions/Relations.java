package dev.balboa.internal.functions;

import dev.balboa.Balboa;
import dev.balboa.Correction;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;

/** How close values are, and how variables move together. */
public final class Relations {
  private Relations() {}

  /** Marks where {@code |a - b| <= absolute + relative |b|}, or the two are the same infinity. */
  public static Tensor isClose(String op, Tensor a, Tensor b, double relative, double absolute) {
    Axes.broadcast(op, Dispatch.usable(op, a), Dispatch.usable(op, b));
    DType type = Types.exactFloating(Types.promote(a.dtype(), b.dtype()));
    Tensor x = a.cast(type);
    Tensor y = b.cast(type);
    return x.sub(y)
        .abs()
        .le(y.abs().mul(relative).add(absolute))
        .logicalAnd(y.isFinite())
        .logicalOr(x.eq(y));
  }

  /** Returns the covariances of the rows; for a vector, its variance. */
  public static Tensor cov(Tensor rows, Correction correction) {
    return covariances("cov", rows, correction).cast(Types.floating(rows.dtype()));
  }

  /** Returns the correlations of the rows. */
  public static Tensor corrcoef(Tensor rows) {
    Tensor covariances = covariances("corrcoef", rows, new Correction(1));
    Tensor deviations = (rows.rank() == 1 ? covariances : covariances.diagonal()).sqrt();
    Tensor ratios =
        covariances.div(deviations).div(rows.rank() == 1 ? deviations : deviations.expandDims(1));
    // Rounding can take a ratio just past 1. That is cut off, but must not stop the gradient.
    Tensor excess = Balboa.stopGradient(ratios.sub(ratios.clip(-1, 1)));
    return ratios.sub(excess).cast(Types.floating(rows.dtype()));
  }

  private static Tensor covariances(String op, Tensor rows, Correction correction) {
    if (Dispatch.usable(op, rows).rank() != 1 && rows.rank() != 2) {
      throw new InvalidShapeException(
          op
              + ": takes a vector, or a matrix with a row for each variable, not "
              + Spec.of(rows)
              + ".");
    }
    Tensor values = rows.cast(Types.exactFloating(rows.dtype()));
    Tensor centred = values.sub(values.mean(Balboa.keepDims(-1)));
    Tensor freedom = Size.of(rows, -1).tensor().sub(correction.value()).maximum(0);
    return centred.matmul(centred.transpose()).div(freedom.cast(values.dtype()));
  }
}
