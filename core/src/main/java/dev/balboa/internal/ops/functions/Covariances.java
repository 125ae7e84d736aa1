package dev.balboa.internal.ops.functions;

import dev.balboa.Balboa;
import dev.balboa.Correction;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;

/** How variables move together. */
public final class Covariances {
  /** Float32 holds the sum of 2^40 squares of numbers up to 2 to this power. */
  private static final int LARGEST_EXPONENT = 40;

  private static final Fused MAGNITUDE = new Fused("magnitude", x -> x[0].abs());
  private static final Fused SCALED = new Fused("scaled", x -> x[0].mul(x[1]));
  private static final Fused SHIFTED = new Fused("shifted", x -> x[0].mul(x[1]).sub(x[2]));
  private static final Fused CENTRED =
      new Fused("centred", x -> x[0].mul(x[1]).sub(x[2]).sub(x[3]));

  private Covariances() {}

  /** Returns the covariances of the rows; for a vector, its variance. */
  public static Tensor cov(Tensor rows, Correction correction) {
    Tensor values = working("cov", rows);
    Tensor units = units(values);
    Tensor scaled = covariances(centred(values, units), correction);
    Tensor across = rows.rank() == 1 ? units.reshape() : units.transpose();
    return scaled.mul(across).mul(across.transpose()).cast(Types.floating(rows.dtype()));
  }

  /** Returns the correlations of the rows. */
  public static Tensor corrcoef(Tensor rows) {
    Tensor values = working("corrcoef", rows);
    Tensor centred = centred(values, units(values));
    // Correlation does not depend on a row's scale, so each row is scaled so that no product
    // overflows or underflows.
    boolean[] last = Reduce.mark("corrcoef", rows, new int[] {-1});
    Tensor scales =
        Variance.rootMeanSquare(
                Balboa.stopGradient(centred),
                Scalars.ofBits(centred.dtype(), 0),
                last,
                Size.of(rows, -1).tensor(),
                0)
            .cast(centred.dtype());
    Tensor covariances =
        covariances(centred.div(Balboa.where(scales.gt(0), scales, 1)), new Correction(1));
    Tensor deviations = (rows.rank() == 1 ? covariances : covariances.diagonal()).sqrt();
    Tensor ratios =
        covariances.div(deviations).div(rows.rank() == 1 ? deviations : deviations.expandDims(1));
    // Rounding can take a ratio just past 1. That is cut off, but must not stop the gradient.
    Tensor excess = Balboa.stopGradient(ratios.sub(ratios.clip(-1, 1)));
    return ratios.sub(excess).cast(Types.floating(rows.dtype()));
  }

  private static Tensor working(String op, Tensor rows) {
    if (Dispatch.usable(op, rows).rank() != 1 && rows.rank() != 2) {
      throw new InvalidShapeException(
          op
              + ": takes a vector, or a matrix with a row for each variable, not "
              + Spec.of(rows)
              + ".");
    }
    return rows.cast(Types.exactFloating(rows.dtype()));
  }

  /**
   * Returns a power of two for each row, in which unit no sum of its products can overflow. That is
   * 1 for ordinary data.
   */
  private static Tensor units(Tensor values) {
    boolean[] last = Reduce.mark("cov", values, new int[] {-1});
    Tensor largest =
        MAGNITUDE.reduce(
            new Reduce("cov", Reducer.MAX_OR_LOWEST, last, true, Types.part(values.dtype())),
            Balboa.stopGradient(values));
    Tensor excess = largest.log2().floor().sub(LARGEST_EXPONENT);
    return Balboa.pow(2, Balboa.where(excess.isFinite(), excess.maximum(0), 0));
  }

  private static Tensor centred(Tensor values, Tensor units) {
    Tensor scale = Balboa.div(1, units);
    Reduce mean =
        new Reduce(
            "cov", Reducer.MEAN, Reduce.mark("cov", values, new int[] {-1}), true, values.dtype());
    Tensor nearly = SCALED.reduce(mean, values, scale);
    // The rounding of a large mean can be as much as the deviations themselves.
    return CENTRED.apply(values, scale, nearly, SHIFTED.reduce(mean, values, scale, nearly));
  }

  private static Tensor covariances(Tensor centred, Correction correction) {
    DType real = Types.part(centred.dtype());
    Tensor count = Cast.toFloat64For(real, Size.of(centred, -1).tensor());
    Tensor freedom = count.sub(correction.value()).maximum(0).cast(real);
    Tensor products = centred.matmul(centred.transpose().conj()).div(freedom);
    if (products.rank() == 0) {
      return products;
    }
    // A kernel may round an element and its mirror image differently.
    Tensor half = products.mul(0.5);
    return half.add(half.transpose().conj());
  }
}
