package dev.balboa.internal.cpu.linalg;

import dev.balboa.internal.tensor.Workspace;

/**
 * Solves one banded system in float64, by elimination with partial pivoting, in time linear in its
 * length.
 */
public final class BandKernel {
  private static final double EPSILON = 0x1p-52;

  private final int lower;
  private final int width;
  private final long n;

  /** Each row from its column {@code row - lower} on, with room for what pivoting moves in. */
  private final MatrixView rows;

  private final MatrixView x;

  private BandKernel(int lower, int upper, MatrixView rows, MatrixView x) {
    this.lower = lower;
    this.width = lower + upper;
    this.n = x.rows();
    this.rows = rows;
    this.x = x;
  }

  /**
   * Writes the solution, and returns false if the matrix is singular.
   *
   * @param bands has element {@code (i, j)} of the matrix at {@code (upper + i - j, j)}
   */
  public static boolean solve(
      int lower, int upper, MatrixView bands, MatrixView sides, MatrixView solution) {
    solution.copyFrom(sides);
    try (Workspace work = new Workspace()) {
      BandKernel kernel =
          new BandKernel(
              lower, upper, bands.temporary(work, sides.rows(), 2L * lower + upper + 1), solution);
      kernel.read(upper, bands);
      for (long j = 0; j < kernel.n; j++) {
        if (!kernel.eliminate(j)) {
          return false;
        }
      }
      kernel.substitute();
      return true;
    }
  }

  private void read(int upper, MatrixView bands) {
    rows.fill(0);
    for (long i = 0; i < n; i++) {
      for (long j = Math.max(0, i - lower); j <= Math.min(n - 1, i + upper); j++) {
        set(i, j, bands.get(upper + i - j, j));
      }
    }
  }

  private boolean eliminate(long j) {
    long last = Math.min(n - 1, j + lower);
    long pivot = j;
    for (long i = j + 1; i <= last; i++) {
      pivot = Math.abs(get(i, j)) > Math.abs(get(pivot, j)) ? i : pivot;
    }
    if (pivot != j) {
      exchange(j, pivot);
    }
    for (long i = j + 1; i <= last; i++) {
      subtract(i, j, get(i, j) / get(j, j));
    }
    return get(j, j) != 0;
  }

  private void exchange(long j, long other) {
    for (long k = j; k <= Math.min(n - 1, j + width); k++) {
      double moved = get(j, k);
      set(j, k, get(other, k));
      set(other, k, moved);
    }
    for (long c = 0; c < x.columns(); c++) {
      double moved = x.get(j, c);
      x.set(j, c, x.get(other, c));
      x.set(other, c, moved);
    }
  }

  /**
   * What is less than a rounding error of the terms that cancelled counts as 0, so that it is never
   * a pivot.
   */
  private void subtract(long i, long j, double factor) {
    for (long k = j + 1; k <= Math.min(n - 1, j + width); k++) {
      double rest = get(i, k) - factor * get(j, k);
      set(i, k, Math.abs(rest) < EPSILON * Math.abs(get(i, k)) ? 0 : rest);
    }
    for (long c = 0; c < x.columns(); c++) {
      x.set(i, c, x.get(i, c) - factor * x.get(j, c));
    }
  }

  private void substitute() {
    for (long i = n - 1; i >= 0; i--) {
      for (long c = 0; c < x.columns(); c++) {
        double rest = x.get(i, c);
        for (long k = i + 1; k <= Math.min(n - 1, i + width); k++) {
          rest -= get(i, k) * x.get(k, c);
        }
        x.set(i, c, rest / get(i, i));
      }
    }
  }

  private double get(long row, long column) {
    return rows.get(row, column - row + lower);
  }

  private void set(long row, long column, double value) {
    rows.set(row, column - row + lower, value);
  }
}
