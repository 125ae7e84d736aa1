package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.internal.ops.linalg.Matrices.transposed;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.HouseholderQr;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A square orthogonal matrix whose first columns span those of a tall one. The same reflections
 * complete the basis here and in TensorFlow, which its SVD would not do.
 *
 * @param name the user's op
 */
public record OrthogonalCompletion(String name) implements Factorisation {
  /** Appends columns to orthonormal ones until the matrix is square. */
  static Tensor apply(String op, Tensor basis) {
    long rows = basis.shape().size(-2);
    if (rows >= 0 && rows == basis.shape().size(-1)) {
      return basis;
    }
    Tensor square = new OrthogonalCompletion(op).call(basis)[0];
    return Balboa.concat(List.of(basis, Matrices.right(square, Matrices.columns(basis))), -1);
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    long rows = inputs[0].shape().size(-2);
    return new Spec[] {Matrices.each(inputs[0], rows, rows)};
  }

  @Override
  public @Nullable String factorise(MatrixView a, MatrixView[] results) {
    try (Workspace work = new Workspace()) {
      new HouseholderQr(work, a).writeQ(results[0]);
    }
    return null;
  }

  /**
   * The added columns rotate to stay orthogonal to the first ones. Any rotation among themselves is
   * arbitrary, so the result must not depend on it.
   */
  @Override
  public Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    Tensor further = Matrices.right(results[0], Matrices.columns(a));
    Tensor g = Matrices.right(Objects.requireNonNull(upstream[0]), Matrices.columns(a));
    Tensor inner = stopGradient(transposed(further).matmul(g));
    Tensor rounding =
        Matrices.largest(stopGradient(g).abs(), -2, -1).mul(Math.sqrt(a.dtype().finfo().eps()));
    return RuntimeCheck.that(
        name,
        inner.sub(transposed(inner)).abs().gt(rounding).logicalNot(),
        "the vectors that Extent.FULL adds are not unique, so only their span has a gradient. Pass Extent.REDUCED",
        further.matmul(transposed(g).matmul(a)).neg());
  }
}
