package dev.balboa.internal.cpu.linalg;

import static dev.balboa.internal.cpu.linalg.TriangularSolveKernel.LEAF;

import dev.balboa.ffi.Lapack;
import dev.balboa.internal.tensor.Workspace;

/**
 * The Cholesky factorisation {@code A = L L'} of a row-major matrix, in place. It reads the lower
 * triangle, and leaves arbitrary values in the upper one.
 */
public final class CholeskyKernel {
  /** A symmetric update no wider than this computes both triangles, in one product. */
  private static final int WHOLE_UPDATE = 128;

  private CholeskyKernel() {}

  /**
   * Factorises the first columns of a matrix, halving them until a panel is left.
   *
   * @return the size of the first leading block that is not positive definite, or 0
   */
  public static long factorise(MatrixView part) {
    if (part.columns() <= LEAF) {
      return factorisePanel(part);
    } else if (TriangularSolveKernel.isLibraryLeaf(part, part.columns())) {
      return factoriseByLibrary(part);
    }
    long half = TriangularSolveKernel.half(part.columns());
    long failed = factorise(part.left(half));
    if (failed > 0) {
      return failed;
    }
    MatrixView rest = part.from(half, half);
    MatrixView done = part.from(half, 0).left(half);
    try (Workspace work = new Workspace()) {
      addBelowDiagonal(rest, done, done.top(rest.columns()).negated(work));
    }
    failed = factorise(rest);
    return failed > 0 ? half + failed : 0;
  }

  /** Adds {@code a b'} to the elements on and below the diagonal, and to few others. */
  private static void addBelowDiagonal(MatrixView target, MatrixView a, MatrixView b) {
    for (long start = 0; start < target.columns(); start += WHOLE_UPDATE) {
      long width = Math.min(WHOLE_UPDATE, target.columns() - start);
      target
          .from(start, start)
          .left(width)
          .addProduct(a.from(start, 0), b.from(start, 0).top(width).transposed());
    }
  }

  /** A row-major lower triangle is a column-major upper one. */
  private static long factoriseByLibrary(MatrixView part) {
    MatrixView square = part.top(part.columns());
    try (Workspace work = new Workspace()) {
      long failed = new Lapack(work::temporary).potrf(square.transposed().forLapack());
      for (long step = 0; step < (failed > 0 ? failed : square.rows()); step++) {
        if (Double.isNaN(square.get(step, step))) {
          return step + 1; // The library lets an overflow pass.
        }
      }
      if (failed == 0 && part.rows() > square.rows()) {
        MatrixView below = part.from(square.rows(), 0).transposed();
        MatrixView sides = below.copy(work);
        TriangularSolveKernel.LOWER.solve(square, sides);
        below.copyFrom(sides);
      }
      return failed;
    }
  }

  private static long factorisePanel(MatrixView part) {
    Panel panel = new Panel(part);
    for (int step = 0; step < part.columns(); step++) {
      if (!panel.takeRoot(step)) {
        return step + 1L;
      }
    }
    panel.writeBack();
    return 0;
  }
}
