package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.linalg.Matrices.transposed;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.cpu.linalg.SvdKernel;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.tensor.Spec;
import org.jspecify.annotations.Nullable;

/**
 * The singular values, and optionally the reduced U and V. The vectors' signs are not normalised.
 *
 * @param name the user's op
 * @param vectors whether U and V are computed
 */
public record SvdOp(String name, boolean vectors) implements Factorisation {
  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Tensor a = inputs[0];
    long k = Matrices.checkedSize(name, a);
    Spec values = Matrices.each(a, k);
    return vectors
        ? new Spec[] {
          values, Matrices.each(a, a.shape().size(-2), k), Matrices.each(a, a.shape().size(-1), k)
        }
        : new Spec[] {values};
  }

  @Override
  public DType kernelType(DType type) {
    return DType.FLOAT64;
  }

  @Override
  public @Nullable String factorise(MatrixView a, MatrixView[] results) {
    boolean found =
        a.steps() == 0
            || SvdKernel.svd(
                a, results[0], vectors ? results[1] : null, vectors ? results[2] : null);
    return found ? null : "has singular values that did not converge.";
  }

  @Override
  public Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    Tensor[] all = vectors ? results : new SvdOp(name, true).call(a);
    Tensor s = all[0];
    Tensor u = all[1];
    Tensor v = all[2];
    Tensor gradient = u.mul(Matrices.orZeros(upstream[0], s).expandDims(-2)).matmul(transposed(v));
    if (vectors && upstream[1] != null) {
      gradient = gradient.add(throughVectors(upstream[1], u, s, v));
    }
    if (vectors && upstream[2] != null) {
      gradient = gradient.add(transposed(throughVectors(upstream[2], v, s, u)));
    }
    return gradient;
  }

  /** Returns the gradient that comes through U: within its span, and out of it. */
  private static Tensor throughVectors(Tensor g, Tensor u, Tensor s, Tensor v) {
    Tensor inner = transposed(u).matmul(g);
    Tensor row = s.expandDims(-2);
    // The difference of squares is taken as two factors, neither of which overflows.
    Tensor sums = where(Matrices.onDiagonal(inner), 1, row.add(s.expandDims(-1)));
    Tensor within =
        ChainRule.times(Matrices.overGaps(inner.sub(transposed(inner)), s), row.div(sums));
    Tensor gradient = u.matmul(within);
    long rows = u.shape().size(-2);
    if (rows < 0 || rows != u.shape().size(-1)) {
      // A square U leaves nothing outside its span, even where a singular value is 0.
      Tensor square = Matrices.rows(u).tensor().eq(Matrices.columns(u).tensor());
      Tensor outside = where(square, 0, g.sub(u.matmul(inner)));
      gradient = gradient.add(ChainRule.over(outside, where(square, 1, row)));
    }
    return gradient.matmul(transposed(v));
  }
}
