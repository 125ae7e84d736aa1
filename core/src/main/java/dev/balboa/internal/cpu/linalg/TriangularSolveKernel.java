package dev.balboa.internal.cpu.linalg;

import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Workers;

/**
 * Solves triangular systems in place. Halving the triangle again and again leaves nearly all of the
 * work to matrix products.
 */
public enum TriangularSolveKernel {
  LOWER,
  /** The diagonal is taken for ones, and is not read. */
  UNIT_LOWER,
  UPPER;

  /** The size at which every factorisation here stops halving. */
  static final int LEAF = 16;

  /** Where OpenBLAS is there, they stop at this size, up to which it is quicker on one thread. */
  private static final int LIBRARY_LEAF = 256;

  /**
   * With fewer right sides than this, packing the triangle for a product costs more than it saves.
   */
  private static final int FEW_SIDES = 4;

  /** Its triangular solve is slower than products are, so that gets only smaller triangles. */
  private static final int SOLVED_WHOLE = 64;

  /** Returns where to cut a size above {@link #LEAF}, so that only the last leaf is partial. */
  static long half(long size) {
    return Math.ceilDiv(size, 2L * LEAF) * LEAF;
  }

  /** Returns whether a factorisation's first so many steps are OpenBLAS's to take. */
  static boolean isLibraryLeaf(MatrixView a, long steps) {
    return steps > LEAF && steps <= LIBRARY_LEAF && a.suitsLibrary();
  }

  /**
   * Replaces {@code b}, whose rows are dense, by the solution. One triangle of {@code t} is read.
   */
  public void solve(MatrixView t, MatrixView b) {
    if (b.columns() < FEW_SIDES && t.rows() > LEAF) {
      solveEachColumn(t, b);
      return;
    }
    // Columns are independent, so one hand-over to the workers serves for the whole recursion.
    long parts =
        Long.highestOneBit(
            Math.max(1, Math.max(Math.min(2, b.columns() / (2 * LEAF)), b.columns() / (8 * LEAF))));
    long each = Math.ceilDiv(b.columns(), parts * LEAF) * LEAF;
    Workers.split(
        each == 0 ? 0 : Math.ceilDiv(b.columns(), each),
        0.05 * t.rows() * t.rows() * each,
        (first, last) -> {
          for (long start = first * each; start < last * each; start += each) {
            halve(t, b.from(0, start).left(Math.min(each, b.columns() - start)));
          }
        });
  }

  private void halve(MatrixView t, MatrixView b) {
    if (t.rows() <= LEAF && b.columns() == 1) {
      substituteOne(t, b);
      return;
    } else if (t.rows() <= LEAF) {
      substitute(t, b);
      return;
    } else if (b.columns() > 1
        && isLibraryLeaf(b, t.rows())
        && t.rows() <= SOLVED_WHOLE
        && hasSafeDiagonal(t)) {
      t.solveByLibrary(this != UPPER, this == UNIT_LOWER, b);
      return;
    }
    long half = half(t.rows());
    MatrixView top = b.top(half);
    MatrixView bottom = b.from(half, 0);
    if (this == UPPER) {
      halve(t.from(half, half), bottom);
      subtract(top, t.top(half).from(0, half), bottom);
      halve(t.top(half).left(half), top);
    } else {
      halve(t.top(half).left(half), top);
      subtract(bottom, t.from(half, 0).left(half), top);
      halve(t.from(half, half), bottom);
    }
  }

  /**
   * The library multiplies by the diagonal's reciprocals, which must not overflow or lose digits.
   */
  private boolean hasSafeDiagonal(MatrixView t) {
    for (long i = 0; this != UNIT_LOWER && i < t.rows(); i++) {
      if (Math.abs(Math.getExponent(t.get(i, i)))
          > (t.lines().size() == Float.BYTES ? 120 : 1000)) {
        return false;
      }
    }
    return true;
  }

  private static void subtract(MatrixView target, MatrixView t, MatrixView solved) {
    if (target.columns() > 1) {
      target.subtractProduct(t, solved);
      return;
    }
    // Only a product that overwrites takes the matrix-vector kernel.
    try (Workspace work = new Workspace()) {
      MatrixView product = target.temporary(work, target.rows(), 1);
      product.setProduct(t, solved);
      for (long row = 0; row < target.rows(); row++) {
        target.set(row, 0, target.get(row, 0) - product.get(row, 0));
      }
    }
  }

  private void solveEachColumn(MatrixView t, MatrixView b) {
    for (long column = 0; column < b.columns(); column++) {
      try (Workspace work = new Workspace()) {
        MatrixView side = b.from(0, column).left(1);
        MatrixView dense = side.copy(work);
        halve(t, dense);
        side.copyFrom(dense);
      }
    }
  }

  private void substituteOne(MatrixView t, MatrixView b) {
    int n = (int) t.rows();
    double[] solution = new double[n];
    for (int step = 0; step < n; step++) {
      int row = this == UPPER ? n - 1 - step : step;
      int firstSolved = this == UPPER ? row + 1 : 0;
      double rest = b.get(row, 0);
      for (int solved = firstSolved; solved < firstSolved + step; solved++) {
        rest -= solution[solved] * t.get(row, solved);
      }
      b.set(row, 0, this == UNIT_LOWER ? rest : rest / t.get(row, row));
      solution[row] = b.get(row, 0);
    }
  }

  private void substitute(MatrixView t, MatrixView b) {
    VectorArithmetic lines = t.lines();
    long n = t.rows();
    for (long step = 0; step < n; step++) {
      long row = this == UPPER ? n - 1 - step : step;
      long firstSolved = this == UPPER ? row + 1 : 0;
      for (long solved = firstSolved; solved < firstSolved + step; solved++) {
        lines.subtractMultiple(
            b.columns(), b.address(row, 0), b.address(solved, 0), t.address(row, solved));
      }
      if (this != UNIT_LOWER) {
        lines.divide(b.columns(), b.address(row, 0), t.address(row, row));
      }
    }
  }
}
