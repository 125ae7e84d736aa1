package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.linalg.Matrices.transposed;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.CofactorKernel;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.ops.reduction.Cumulative;
import dev.balboa.internal.tensor.Spec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The matrix of cofactors, which is the gradient of the determinant. Unlike the determinant times
 * the inverse, it exists at a singular matrix, and is in range wherever its own entries are.
 */
public record Cofactors() implements Factorisation {
  @Override
  public String name() {
    return "det/gradient";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    return new Spec[] {Spec.of(Matrices.requireSquare(name(), inputs[0]))};
  }

  @Override
  public DType kernelType(DType type) {
    return DType.FLOAT64;
  }

  @Override
  public @Nullable String factorise(MatrixView a, MatrixView[] results) {
    boolean found = a.rows() == 0 || CofactorKernel.write(a, results[0]);
    return found ? null : "has singular values that did not converge.";
  }

  /**
   * The determinant's Hessian times the upstream gradient. The formula with the inverse can itself
   * be differentiated where singular values repeat, but cancels near a singular matrix.
   */
  @Override
  public Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    Tensor h = Objects.requireNonNull(upstream[0]);
    Tensor[] svd = new SvdOp(name(), true).call(a);
    Tensor s = stopGradient(svd[0]);
    Tensor least = Matrices.largest(s, -1).mul(Math.cbrt(a.dtype().finfo().eps()));
    Tensor isRegular = Matrices.smallest(s, -1).gt(least).expandDims(-1);
    Tensor regular = where(isRegular, a, Matrices.identityLike(a));
    return where(isRegular, byInverse(h, regular, results[0]), bySvd(h, svd[0], svd[1], svd[2]));
  }

  private Tensor byInverse(Tensor h, Tensor a, Tensor cofactors) {
    Tensor inverse = Solve.inverse(name(), transposed(a));
    Tensor along = cofactors.mul(h).sum(keepDims(-2, -1));
    return inverse.mul(along).sub(cofactors.matmul(transposed(h)).matmul(inverse));
  }

  /** At a diagonal matrix, each second derivative is the product of all but two of its entries. */
  private static Tensor bySvd(Tensor h, Tensor s, Tensor u, Tensor v) {
    Tensor inner = transposed(u).matmul(h).matmul(v);
    Tensor diagonal = Matrices.onDiagonal(inner);
    Tensor allButTwo =
        where(diagonal, 0, Cumulative.productOfOthers(where(diagonal, 1, s.expandDims(-2))));
    Tensor onDiagonal = allButTwo.matmul(inner.diagonal().expandDims(-1));
    Tensor change = where(diagonal, onDiagonal, transposed(inner).mul(allButTwo).neg());
    Tensor sign = new Determinant(true).call(stopGradient(u.matmul(transposed(v))))[0];
    return u.matmul(change).matmul(transposed(v)).mul(sign.expandDims(-1).expandDims(-1));
  }
}
