package dev.balboa.internal.ops.indexing;

import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;

/** The rules of a {@link Scatter} that multiplies, where they differ from the other modes'. */
public final class ScatteredProduct {
  private ScatteredProduct() {}

  /**
   * Returns, for each factor, the product of the other factors at the same index. Zeros are counted
   * apart, so that nothing is divided by zero.
   */
  static Tensor others(Scatter product, Tensor whole, Tensor indices, Tensor rows) {
    Tensor isZero = rows.eq(0);
    Tensor nonzero = where(isZero, 1, rows);
    Tensor rest = product.call(whole, indices, nonzero).take(indices, 0).div(nonzero);
    Tensor otherZeros = sumOfOthers(whole, indices, isZero.cast(DType.INT32));
    // If exactly one other factor is zero it stays in the product, since the second derivative
    // by it is not 0.
    Tensor single = where(otherZeros.eq(1), sumOfOthers(whole, indices, where(isZero, rows, 0)), 0);
    return rest.mul(where(otherZeros.eq(0), 1, single));
  }

  private static Tensor sumOfOthers(Tensor whole, Tensor indices, Tensor rows) {
    Tensor zeros = Balboa.zeros(rows.dtype(), whole.shapeTensor());
    return Scatter.ADD.call(zeros, indices, rows).take(indices, 0).sub(rows);
  }
}
