package dev.balboa.internal.linalg;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.List;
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

  @Override
  public Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    throw new IllegalArgumentException(
        "%s: the vectors that complete %s to a square are not unique, so they have no gradient. Pass Extent.REDUCED."
            .formatted(name, Spec.of(a)));
  }

  @Override
  public Port[] exportAll(GraphWriter graph, Port[] inputs, Spec[] results) {
    FiniteGuard guard = new FiniteGuard(graph, inputs[0]);
    Port q = graph.typed("Qr", guard.input()).attr("full_matrices", true).output(inputs[0].dtype());
    return new Port[] {guard.result(q, 2)};
  }
}
