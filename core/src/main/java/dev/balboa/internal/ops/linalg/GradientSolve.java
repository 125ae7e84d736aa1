package dev.balboa.internal.ops.linalg;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.MatrixView;
import org.jspecify.annotations.Nullable;

/**
 * A solver whose right side is a gradient. If that is all zeros, the result has not used the
 * matrix, which may then be singular or hold NaN.
 *
 * @param solver what solves the other systems
 */
public record GradientSolve(Solver solver) implements Solver {
  @Override
  public String name() {
    return solver.name();
  }

  @Override
  public @Nullable String solve(MatrixView a, MatrixView b, MatrixView x) {
    if (b.largest() != 0) {
      return solver.solve(a, b, x);
    }
    x.fill(0);
    return null;
  }

  @Override
  public Solver forTranspose() {
    return new GradientSolve(solver.forTranspose());
  }

  @Override
  public Tensor partRead(Tensor a) {
    return solver.partRead(a);
  }
}
