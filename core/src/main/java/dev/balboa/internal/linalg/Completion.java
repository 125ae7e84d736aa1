package dev.balboa.internal.linalg;

import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.internal.linalg.Matrices.transposed;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.ops.Require;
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
record Completion(String name) implements Factorisation {
  /** Appends columns to orthonormal ones until the matrix is square. */
  static Tensor apply(String op, Tensor basis) {
    long rows = basis.shape().size(-2);
    if (rows >= 0 && rows == basis.shape().size(-1)) {
      return basis;
    }
    Tensor square = new Completion(op).call(basis)[0];
    return Balboa.concat(List.of(basis, Matrices.right(square, Matrices.columns(basis))), -1);
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    long rows = inputs[0].shape().size(-2);
    return new Spec[] {Matrices.each(inputs[0], rows, rows)};
  }

  @Override
  public @Nullable String factorise(Block a, Block[] results) {
    try (Workspace work = new Workspace()) {
      new Reflections(work, a).writeQ(results[0]);
    }
    return null;
  }

  /**
   * The further columns turn as the first ones push them. How they turn among themselves is the
   * algorithm's choice, so the result must not depend on that.
   */
  @Override
  public Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    Tensor further = Matrices.right(results[0], Matrices.columns(a));
    Tensor g = Matrices.right(Objects.requireNonNull(upstream[0]), Matrices.columns(a));
    Tensor inner = stopGradient(transposed(further).matmul(g));
    Tensor rounding =
        Matrices.largest(stopGradient(g).abs(), -2, -1).mul(Math.sqrt(a.dtype().finfo().eps()));
    return Require.that(
        name,
        inner.sub(transposed(inner)).abs().gt(rounding).logicalNot(),
        "the vectors that Extent.FULL adds are not unique, so only their span has a gradient. Pass Extent.REDUCED",
        further.matmul(transposed(g).matmul(a)).neg());
  }

  @Override
  public Port[] exportAll(GraphWriter graph, Port[] inputs, Spec[] results) {
    FiniteGuard guard = new FiniteGuard(graph, inputs[0]);
    Port q = graph.typed("Qr", guard.input()).attr("full_matrices", true).output(inputs[0].dtype());
    return new Port[] {guard.result(q, 2)};
  }
}
