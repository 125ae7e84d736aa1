package dev.balboa.internal.cpu.linalg;

import static dev.balboa.internal.cpu.linalg.TriangularSolveKernel.LEAF;

import dev.balboa.ffi.Lapack;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Memory;

/**
 * The LU factorisation of a row-major matrix with partial pivoting, in place: U on and above the
 * diagonal, and below it L without its ones. It halves the columns, so that matrix products do
 * nearly all of the work.
 */
public final class LuKernel {
  /** A panel with more rows is left to OpenBLAS, which needs no copy on the heap. */
  private static final int TALL = 4096;

  private final MatrixView a;
  private final VectorArithmetic lines;

  /** The row that each step exchanged its own with. */
  private final long[] pivots;

  private final long spareRow;

  /** Factorises a matrix. The result is valid while the workspace is open. */
  public LuKernel(Workspace work, MatrixView a) {
    this.a = a;
    this.lines = a.lines();
    this.pivots = new long[Math.toIntExact(a.steps())];
    this.spareRow = work.temporary(a.columns() * lines.size());
    long steps = a.steps();
    factorise(0, steps);
    if (a.columns() > steps) {
      TriangularSolveKernel.UNIT_LOWER.solve(a.left(steps), a.from(0, steps));
    }
  }

  /** Replaces right sides, which are row-major, by the solutions. */
  public void solve(MatrixView b) {
    try (Workspace work = new Workspace()) {
      long spare = work.temporary(b.columns() * lines.size());
      for (int step = 0; step < pivots.length; step++) {
        exchangeRows(b, step, pivots[step], spare);
      }
    }
    TriangularSolveKernel.UNIT_LOWER.solve(a, b);
    TriangularSolveKernel.UPPER.solve(a, b);
  }

  /** Writes, for each row of the factors, the row of the matrix that it came from, as a long. */
  public void writePermutation(long address) {
    for (long row = 0; row < a.rows(); row++) {
      Memory.setLong(address + row * Long.BYTES, row);
    }
    for (int step = 0; step < pivots.length; step++) {
      long here = address + (long) step * Long.BYTES;
      long there = address + pivots[step] * Long.BYTES;
      long held = Memory.getLong(here);
      Memory.setLong(here, Memory.getLong(there));
      Memory.setLong(there, held);
    }
  }

  /** A determinant as {@code fraction * 2^exponent}, which neither overflows nor underflows. */
  public record Scaled(double fraction, long exponent) {
    Scaled times(double factor) {
      if (factor == 0 || fraction == 0) {
        return new Scaled(0, 0);
      }
      int own = Math.getExponent(factor);
      double product = fraction * Math.scalb(factor, -own);
      int carried = Math.getExponent(product);
      return new Scaled(Math.scalb(product, -carried), exponent + own + carried);
    }

    /** Returns the number, which may overflow or underflow. */
    public double value() {
      return Math.scalb(fraction, Math.clamp(exponent, Integer.MIN_VALUE, Integer.MAX_VALUE));
    }

    /** Returns the logarithm of its magnitude, which cannot overflow. */
    public double logOfMagnitude() {
      // Just below 1 the two terms would cancel.
      return exponent == -1
          ? Math.log(Math.abs(value()))
          : Math.log(Math.abs(fraction)) + exponent * Math.log(2);
    }
  }

  /** Returns the determinant: the product of the pivots, with the sign of the permutation. */
  public Scaled determinant() {
    Scaled product = new Scaled(1, 0);
    for (int step = 0; step < pivots.length; step++) {
      product = product.times(pivots[step] == step ? a.get(step, step) : -a.get(step, step));
    }
    return product;
  }

  /**
   * Returns whether a pivot is 0, or is less than one rounding error of the terms that cancelled to
   * leave it. Whether a singular matrix leaves an exact 0 is luck. Unlike a bound on the ratio of
   * pivots, this accepts a matrix whose rows or columns only differ widely in scale.
   */
  public boolean isSingular() {
    // No element of L is above 1, which spares most pivots the sum.
    double mostPerTerm = lines.epsilon() * a.largest();
    for (long step = 0; step < pivots.length; step++) {
      double pivot = Math.abs(a.get(step, step));
      if (pivot == 0 || (pivot < step * mostPerTerm && pivot < roundingErrorAt(step))) {
        return true;
      }
    }
    return false;
  }

  private double roundingErrorAt(long step) {
    double error = 0;
    for (long i = 0; i < step; i++) {
      error += lines.epsilon() * Math.abs(a.get(step, i) * a.get(i, step));
    }
    return error;
  }

  private void factorise(long first, long width) {
    MatrixView part = a.from(first, first).left(width);
    boolean isTall = width <= LEAF && part.rows() > TALL && part.suitsLibrary();
    if ((isTall || TriangularSolveKernel.isLibraryLeaf(part, width)) && tryByLibrary(first, part)) {
      return;
    } else if (width <= LEAF) {
      factorisePanel(first, part);
      return;
    }
    long half = TriangularSolveKernel.half(width);
    factorise(first, half);
    MatrixView upper = part.top(half).from(0, half);
    TriangularSolveKernel.UNIT_LOWER.solve(part.top(half).left(half), upper);
    part.from(half, half).subtractProduct(part.from(half, 0).left(half), upper);
    factorise(first + half, width - half);
  }

  /** Works on a copy, and exchanges the matrix's whole rows. */
  private void factorisePanel(long first, MatrixView part) {
    Panel panel = new Panel(part);
    for (int step = 0; step < part.columns(); step++) {
      long pivot = first + panel.eliminate(step);
      pivots[(int) first + step] = pivot;
      if (a.columns() > part.columns()) {
        exchangeRows(a, first + step, pivot, spareRow);
      }
    }
    panel.writeBack();
  }

  /**
   * Returns false, with nothing changed, if a pivot is so small that the library could not take its
   * reciprocal, in which case it leaves that column undivided.
   */
  private boolean tryByLibrary(long first, MatrixView part) {
    try (Workspace work = new Workspace()) {
      MatrixView panel = part.copyByColumns(work);
      long found = work.temporary(panel.columns() * Integer.BYTES);
      new Lapack(work::temporary).getrf(panel.forLapack(), found);
      for (long step = 0; step < panel.columns(); step++) {
        double pivot = Math.abs(panel.get(step, step));
        if (!(pivot >= lines.type().finfo().smallestNormal())) {
          return false;
        }
      }
      for (long step = 0; step < panel.columns(); step++) {
        long pivot = first + Memory.getInt(found + step * Integer.BYTES) - 1;
        pivots[(int) (first + step)] = pivot;
        exchangeRows(a.left(first), first + step, pivot, spareRow);
        exchangeRows(a.from(0, first + panel.columns()), first + step, pivot, spareRow);
      }
      part.copyFrom(panel);
      return true;
    }
  }

  private void exchangeRows(MatrixView block, long one, long other, long spare) {
    if (one != other && block.columns() > 0) {
      long bytes = block.columns() * lines.size();
      Memory.copy(block.address(one, 0), spare, bytes);
      Memory.copy(block.address(other, 0), block.address(one, 0), bytes);
      Memory.copy(spare, block.address(other, 0), bytes);
    }
  }
}
