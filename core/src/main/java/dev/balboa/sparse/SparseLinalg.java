package dev.balboa.sparse;

import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;

import dev.balboa.ConvergenceException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.sparse.SparseSolve;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Solvers of sparse linear systems. The iterative ones throw a {@link ConvergenceException} unless
 * they reach their tolerance. A solution's gradient, by the right side or by anything in the
 * matrix, takes one more solve.
 *
 * {@snippet :
 * Tensor x = SparseLinalg.cg(a, b);
 * Tensor smooth = SparseLinalg.cg(u -> u.mul(3).sub(u.roll(1)).sub(u.roll(-1)), noisy);
 * }
 */
public final class SparseLinalg {
  private SparseLinalg() {}

  /**
   * Solves {@code a x = b} for a vector or a matrix b, by LU factors in float64. A real matrix
   * keeps its factors, so the next solve with it is quick.
   *
   * @throws IllegalArgumentException if the matrix is singular
   */
  public static Tensor spsolve(SparseMatrix a, Tensor b) {
    if (!a.dtype().isComplex()) {
      return a.onColumns("spsolve", b, new SparseSolve(a.pattern(), false));
    }
    SparseMatrix one = SparseMatrix.eye(FLOAT32, 2);
    SparseMatrix i = SparseMatrix.of(tensor(new float[][] {{0, -1}, {1, 0}}));
    SparseMatrix real =
        a.withValues(a.values().real()).kron(one).add(a.withValues(a.values().imag()).kron(i));
    Tensor x = spsolve(real, stack(List.of(b.real(), b.imag()), 1).flatten(0, 1));
    return complex(x.get("::2"), x.get("1::2"));
  }

  /**
   * Solves {@code a x = b} by conjugate gradients. The matrix must be symmetric, or Hermitian, and
   * positive definite.
   */
  public static Tensor cg(SparseMatrix a, Tensor b) {
    return cg(a, b, IterationOptions.defaults());
  }

  /** As {@link #cg(SparseMatrix, Tensor)}, with options. */
  public static Tensor cg(SparseMatrix a, Tensor b, IterationOptions options) {
    return new ConjugateGradients(options).solve(a, b);
  }

  /**
   * As {@link #cg(SparseMatrix, Tensor)}, for any linear function from tensors like b to others.
   */
  public static Tensor cg(UnaryOperator<Tensor> a, Tensor b) {
    return cg(a, b, IterationOptions.defaults());
  }

  /** As {@link #cg(UnaryOperator, Tensor)}, with options. */
  public static Tensor cg(UnaryOperator<Tensor> a, Tensor b, IterationOptions options) {
    return new ConjugateGradients(options).solve(a, b);
  }

  /** Solves {@code a x = b} by restarted GMRES, for any square matrix that is not singular. */
  public static Tensor gmres(SparseMatrix a, Tensor b) {
    return gmres(a, b, IterationOptions.defaults());
  }

  /** As {@link #gmres(SparseMatrix, Tensor)}, with options. */
  public static Tensor gmres(SparseMatrix a, Tensor b, IterationOptions options) {
    return new Gmres(options).solve(a, b);
  }

  /**
   * As {@link #gmres(SparseMatrix, Tensor)}, for any linear function from tensors like b to others.
   */
  public static Tensor gmres(UnaryOperator<Tensor> a, Tensor b) {
    return gmres(a, b, IterationOptions.defaults());
  }

  /** As {@link #gmres(UnaryOperator, Tensor)}, with options. */
  public static Tensor gmres(UnaryOperator<Tensor> a, Tensor b, IterationOptions options) {
    return new Gmres(options).solve(a, b);
  }
}
