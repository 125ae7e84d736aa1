package dev.balboa.internal.ops.linalg;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.LuKernel;
import dev.balboa.internal.cpu.linalg.MatrixStack;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.tensor.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The solution of {@code a x = b}.
 *
 * @param name the user's op
 */
public record Solve(String name) implements Solver {
  /** Returns the inverses of matrices that are in a working type. */
  static Tensor inverse(String op, Tensor a) {
    return new Solve(op).call(a, Matrices.identityLike(a));
  }

  @Override
  public @Nullable String solve(MatrixView a, MatrixView b, MatrixView x) {
    if (!a.isFinite()) {
      x.fill(Double.NaN);
      return null;
    }
    try (Workspace work = new Workspace()) {
      LuKernel lu = new LuKernel(work, a.copy(work));
      if (lu.isSingular()) {
        return "is singular, so it has no inverse. lstsq and pinv take such a matrix.";
      }
      x.copyFrom(b);
      lu.solve(x);
      return null;
    }
  }

  @Override
  public void solveAll(MatrixStack a, MatrixStack b, MatrixStack x) {
    a.forEach(
        name,
        b,
        (lanes, first) -> {
          lanes.read(b, first, (int) a.columns());
          lanes.eliminate();
          lanes.substitute();
          lanes.write(x, first, (int) a.columns());
        },
        i -> solve(a.get(i), b.get(i), x.get(i)));
  }

  @Override
  public Solver forTranspose() {
    return this;
  }

  @Override
  public Tensor partRead(Tensor a) {
    return a;
  }
}
