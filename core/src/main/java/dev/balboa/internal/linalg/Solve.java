package dev.balboa.internal.linalg;

import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The solution of {@code a x = b}.
 *
 * @param name the user's op
 */
record Solve(String name) implements Solver {
  /** Returns the inverses of matrices that are in a working type. */
  static Tensor inverse(String op, Tensor a) {
    return new Solve(op).call(a, Matrices.identityLike(a));
  }

  @Override
  public @Nullable String solve(Block a, Block b, Block x) {
    if (!a.isFinite()) {
      x.fill(Double.NaN);
      return null;
    }
    try (Workspace work = new Workspace()) {
      Elimination lu = new Elimination(work, a.copy(work));
      if (lu.isSingular()) {
        return "is singular, so it has no inverse. lstsq and pinv take such a matrix.";
      }
      x.copyFrom(b);
      lu.solve(x);
      return null;
    }
  }

  @Override
  public Solver forTranspose() {
    return this;
  }

  @Override
  public Tensor partRead(Tensor a) {
    return a;
  }

  @Override
  public Port[] exportAll(GraphWriter graph, Port[] inputs, Spec[] results) {
    FiniteGuard guard = new FiniteGuard(graph, inputs[0]);
    return new Port[] {guard.result(graph.op("MatrixSolve", guard.input(), inputs[1]), 2)};
  }
}
