package dev.balboa.internal.cpu.linalg;

import dev.balboa.ffi.BlasMatrix;
import dev.balboa.ffi.Cblas;
import dev.balboa.ffi.OpenBlas;
import dev.balboa.internal.cpu.BlasMatrices;
import dev.balboa.internal.cpu.matmul.Gemm;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Memory;

/**
 * A matrix in a kernel's memory, or a rectangle of one. One that is written is dense along its rows
 * or along its columns.
 */
public record MatrixView(VectorArithmetic lines, Matrix matrix, long rows, long columns) {
  /** Up to so many elements, a plain loop copies them sooner than a kernel starts. */
  private static final int FEW = 64;

  /** Returns the row-major matrix at an address. */
  static MatrixView dense(VectorArithmetic lines, long address, long rows, long columns) {
    return new MatrixView(
        lines, new Matrix(address, columns * lines.size(), lines.size()), rows, columns);
  }

  /** Returns a row-major matrix of this type, with arbitrary contents. */
  public MatrixView temporary(Workspace work, long height, long width) {
    return dense(lines, work.temporary(height * width * lines.size()), height, width);
  }

  /** Returns a row-major copy. */
  public MatrixView copy(Workspace work) {
    MatrixView copy = temporary(work, rows, columns);
    copy.copyFrom(this);
    return copy;
  }

  /** Returns a column-major copy. */
  MatrixView copyByColumns(Workspace work) {
    return transposed().copy(work).transposed();
  }

  /** Returns whether OpenBLAS is there, and its ints can describe this matrix. */
  boolean suitsLibrary() {
    return BlasMatrices.fit(matrix, rows, columns) && OpenBlas.isAvailable();
  }

  /** Returns this column-major matrix as LAPACK takes it. */
  BlasMatrix forLapack() {
    return BlasMatrices.byRows(
            matrix.transposed(), lines.size(), /* rows= */ columns, /* columns= */ rows)
        .transposed();
  }

  /** Replaces {@code b}, which is dense one way, by the solution for a triangle of this matrix. */
  void solveByLibrary(boolean isLower, boolean hasUnitDiagonal, MatrixView b) {
    try (Workspace work = new Workspace()) {
      BlasMatrix triangle = BlasMatrices.toRead(work, matrix, lines.size(), rows, columns);
      Cblas.trsm(
          triangle,
          isLower,
          hasUnitDiagonal,
          BlasMatrices.inPlace(b.matrix, lines.size(), b.rows, b.columns));
    }
  }

  long[] sizes() {
    return new long[] {rows, columns};
  }

  /** Returns the length of the diagonal. */
  public long steps() {
    return Math.min(rows, columns);
  }

  boolean hasDenseRows() {
    return matrix.columnStride() == lines.size();
  }

  long address(long row, long column) {
    return matrix.address() + row * matrix.rowStride() + column * matrix.columnStride();
  }

  /** Returns an element. */
  public double get(long row, long column) {
    return lines.get(address(row, column));
  }

  /** Sets an element, rounded to the matrix's type. */
  public void set(long row, long column, double value) {
    lines.set(address(row, column), value);
  }

  void readColumn(long column, double[] elements) {
    for (int row = 0; row < elements.length; row++) {
      elements[row] = get(row, column);
    }
  }

  void writeColumn(long column, double[] elements) {
    for (int row = 0; row < elements.length; row++) {
      set(row, column, elements[row]);
    }
  }

  MatrixView transposed() {
    return new MatrixView(lines, matrix.transposed(), columns, rows);
  }

  MatrixView top(long count) {
    return new MatrixView(lines, matrix, count, columns);
  }

  MatrixView left(long count) {
    return new MatrixView(lines, matrix, rows, count);
  }

  /** Returns what is left without the first rows and columns. */
  MatrixView from(long row, long column) {
    return new MatrixView(lines, matrix.from(row, column), rows - row, columns - column);
  }

  /** Copies a matrix of the same sizes and type into this one. */
  public void copyFrom(MatrixView source) {
    if (rows * columns > FEW) {
      // A kernel's vectors run along the last axis.
      boolean turns = !hasDenseRows();
      MatrixView to = turns ? transposed() : this;
      Copies.copy(
          lines.size(),
          to.sizes(),
          to.matrix.operand(),
          (turns ? source.transposed() : source).matrix.operand());
      return;
    }
    for (long row = 0; row < rows; row++) {
      for (long column = 0; column < columns; column++) {
        set(row, column, source.get(row, column));
      }
    }
  }

  /** Sets every element. */
  public void fill(double value) {
    long bits =
        lines.size() == Float.BYTES
            ? Float.floatToRawIntBits((float) value)
            : Double.doubleToRawLongBits(value);
    MatrixView byRows = hasDenseRows() ? this : transposed();
    Copies.fill(lines.size(), byRows.sizes(), byRows.matrix.operand(), bits);
  }

  void setDiagonal(double value) {
    for (long i = 0; i < steps(); i++) {
      set(i, i, value);
    }
  }

  /** Zeroes what lies above the diagonal. */
  public void clearAbove() {
    if (hasDenseRows()) {
      for (long row = 0; row < steps(); row++) {
        Memory.clear(address(row, row + 1), (columns - row - 1) * lines.size());
      }
    } else {
      for (long column = 1; column < columns; column++) {
        Memory.clear(address(0, column), Math.min(column, rows) * lines.size());
      }
    }
  }

  /** Multiplies by a power of two, which is exact. */
  void scale(int exponent) {
    if (rows * columns > FEW && Math.abs(exponent) < Float.MAX_EXPONENT) {
      lines.multiply(this, Math.scalb(1.0, exponent));
      return;
    }
    for (long row = 0; row < rows; row++) {
      for (long column = 0; column < columns; column++) {
        set(row, column, Math.scalb(get(row, column), exponent));
      }
    }
  }

  /** Returns the largest magnitude, or NaN if an element is NaN. */
  public double largest() {
    return lines.largest(this);
  }

  /** Returns whether every element is finite. */
  public boolean isFinite() {
    return Double.isFinite(largest());
  }

  /** Overwrites this with a product, whose inner size is not 0. */
  void setProduct(MatrixView a, MatrixView b) {
    multiply(a, b, false);
  }

  /** Subtracts a product. The matrix kernels only add, so the smaller factor is negated. */
  void subtractProduct(MatrixView a, MatrixView b) {
    try (Workspace work = new Workspace()) {
      if (rows <= columns) {
        addProduct(a.negated(work), b);
      } else {
        addProduct(a, b.negated(work));
      }
    }
  }

  void addProduct(MatrixView a, MatrixView b) {
    multiply(a, b, true);
  }

  /** Returns a negated copy, which is dense in the same direction. */
  MatrixView negated(Workspace work) {
    if (!hasDenseRows() && transposed().hasDenseRows()) {
      return transposed().negated(work).transposed();
    }
    MatrixView copy = temporary(work, rows, columns);
    lines.negate(copy, this);
    return copy;
  }

  private void multiply(MatrixView a, MatrixView b, boolean adds) {
    if (rows == 0 || columns == 0 || a.columns == 0) {
      return;
    }
    if (hasDenseRows()) {
      // A single row may have any stride, but oneDNN wants one that spans it.
      Matrix result = rows == 1 ? dense(lines, address(0, 0), 1, columns).matrix : matrix;
      new Gemm(lines.type(), rows, columns, a.columns).run(result, a.matrix, b.matrix, adds);
    } else {
      transposed().multiply(b.transposed(), a.transposed(), adds);
    }
  }
}
