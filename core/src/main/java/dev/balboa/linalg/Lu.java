package dev.balboa.linalg;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Size;

/**
 * The factors of {@code a = p l u}, for an m by n matrix and {@code k = min(m, n)}.
 *
 * @param permutation m int64 positions: row {@code i} of {@code l u} is row {@code permutation[i]}
 *     of {@code a}
 * @param l m by k and lower triangular, with ones on the diagonal
 * @param u k by n and upper triangular
 */
public record Lu(Tensor permutation, Tensor l, Tensor u) {
  /** Returns the permutation as an m by m matrix of the factors' type. */
  public Tensor p() {
    Tensor rows = Balboa.arange(Size.of(permutation, permutation.rank() - 1).tensor());
    return rows.expandDims(1).eq(permutation.expandDims(-2)).cast(l.dtype());
  }
}
