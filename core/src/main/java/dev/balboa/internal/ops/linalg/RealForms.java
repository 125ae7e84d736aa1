package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.stack;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ComplexTensor;
import java.util.List;
import java.util.function.BinaryOperator;

/**
 * Complex matrices as real ones of twice the size, in which each element is the block {@code [[x,
 * -y], [y, x]]}. Products, inverses, pseudo-inverses and Cholesky factors keep that form, so the
 * real ops compute them, with their gradients and exports.
 */
final class RealForms {
  private RealForms() {}

  /** Returns the real form of each matrix. */
  static Tensor of(Tensor a) {
    Tensor timesI = new ComplexTensor(a.imag().neg(), a.real());
    return stack(List.of(ofColumns(a), ofColumns(timesI)), -1).flatten(-2, -1);
  }

  /** Undoes {@link #of}. */
  static Tensor toMatrices(Tensor form) {
    return toColumns(form.get("..., ::2"));
  }

  /**
   * Returns the real columns that such a form multiplies: each row's real part above its imaginary
   * part.
   */
  static Tensor ofColumns(Tensor b) {
    return stack(List.of(b.real(), b.imag()), -2).flatten(-3, -2);
  }

  /** Undoes {@link #ofColumns}. */
  static Tensor toColumns(Tensor columns) {
    return new ComplexTensor(columns.get("..., ::2, :"), columns.get("..., 1::2, :"));
  }

  /** Solves by a real solver. A real matrix takes the two parts as further right sides. */
  static Tensor solve(Tensor a, Tensor b, BinaryOperator<Tensor> solver) {
    if (a instanceof ComplexTensor) {
      return toColumns(solver.apply(of(a), ofColumns(b)));
    }
    Tensor x = solver.apply(a, stack(List.of(b.real(), b.imag()), -1).flatten(-2, -1));
    return new ComplexTensor(x.get("..., ::2"), x.get("..., 1::2"));
  }
}
