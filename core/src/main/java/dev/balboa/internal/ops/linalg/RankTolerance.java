package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.keepDims;

import dev.balboa.DType;
import dev.balboa.Tensor;
import java.util.OptionalDouble;

/**
 * How large a singular value must be not to count as noise, for an SVD that was computed in
 * float64.
 *
 * <p>The SVD's own error grows with the longer side. The rounding of float32 entries does not, so a
 * tolerance that grew for that too would drop real columns from a long table.
 *
 * @param op the user's op
 * @param a the matrices, in the working type of what the user passed
 * @param rtol the user's own tolerance, as a fraction of the largest singular value
 */
record RankTolerance(String op, Tensor a, OptionalDouble rtol) {
  /** Entries are often the results of a few operations, each of which has rounded. */
  private static final int ROUNDINGS = 4;

  RankTolerance {
    if (rtol.isPresent() && !(rtol.getAsDouble() >= 0)) {
      throw new IllegalArgumentException(
          "%s: rtol must be 0 or more, not %s.".formatted(op, rtol.getAsDouble()));
    }
  }

  /** Returns how far rounding the entries can move any singular value, by the Frobenius norm. */
  Tensor byNorm(Tensor values) {
    return feelsRounding()
        ? withRounding(values, values.square().sum(keepDims(-1)).sqrt())
        : plain(values);
  }

  /**
   * Returns how far rounding the entries can move each singular value, which is {@code |u|^T |A|
   * |v|}. So a column is not dropped merely because another has much larger units.
   */
  Tensor byEntries(Tensor values, Tensor u, Tensor v) {
    return feelsRounding()
        ? withRounding(values, a.abs().cast(DType.FLOAT64).matmul(v.abs()).mul(u.abs()).sum(-2))
        : plain(values);
  }

  private boolean feelsRounding() {
    return rtol.isEmpty() && a.dtype() != DType.FLOAT64;
  }

  private Tensor plain(Tensor values) {
    return rtol.isPresent()
        ? Matrices.largest(values, -1).mul(rtol.getAsDouble())
        : timesLongerSide(values).mul(DType.FLOAT64.finfo().eps());
  }

  /** It never exceeds the array API's tolerance, which is the smaller one for a tiny matrix. */
  private Tensor withRounding(Tensor values, Tensor scale) {
    Tensor rounding = scale.mul(ROUNDINGS).minimum(timesLongerSide(values));
    return rounding.mul(a.dtype().finfo().eps()).maximum(plain(values));
  }

  private Tensor timesLongerSide(Tensor values) {
    Tensor longer = Matrices.rows(a).tensor().maximum(Matrices.columns(a).tensor());
    return Matrices.largest(values, -1).mul(longer.cast(DType.FLOAT64));
  }
}
