package dev.balboa.internal.ops.linalg;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.cpu.linalg.TriangularSolveKernel;
import org.jspecify.annotations.Nullable;

/**
 * The solution of {@code a x = b}, where one triangle of {@code a} is read.
 *
 * @param name the user's op
 * @param lower which triangle
 */
public record TriangularSolve(String name, boolean lower) implements Solver {
  @Override
  public @Nullable String solve(MatrixView a, MatrixView b, MatrixView x) {
    for (long i = 0; i < a.rows(); i++) {
      if (a.get(i, i) == 0) {
        return "is singular: element " + i + " of its triangle's diagonal is 0.";
      }
    }
    x.copyFrom(b);
    (lower ? TriangularSolveKernel.LOWER : TriangularSolveKernel.UPPER).solve(a, x);
    return null;
  }

  @Override
  public Solver forTranspose() {
    return new TriangularSolve(name, !lower);
  }

  @Override
  public Tensor partRead(Tensor a) {
    return lower ? a.tril() : a.triu();
  }
}
