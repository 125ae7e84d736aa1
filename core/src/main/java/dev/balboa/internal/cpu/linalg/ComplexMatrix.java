package dev.balboa.internal.cpu.linalg;

import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Memory;
import java.util.Arrays;

/**
 * A complex128 matrix on the heap, laid out as LAPACK has it: by columns, with the parts of an
 * element side by side.
 */
public final class ComplexMatrix {
  final int rows;
  final int columns;
  final double[] data;

  ComplexMatrix(int rows, int columns, double[] data) {
    this.rows = rows;
    this.columns = columns;
    this.data = data;
  }

  ComplexMatrix(int rows, int columns) {
    this(rows, columns, new double[2 * rows * columns]);
  }

  static ComplexMatrix identity(int rows, int columns) {
    ComplexMatrix identity = new ComplexMatrix(rows, columns);
    for (int i = 0; i < Math.min(rows, columns); i++) {
      identity.set(i, i, ComplexNumber.ONE);
    }
    return identity;
  }

  /** Returns a column of real numbers. */
  static ComplexMatrix ofReals(double... values) {
    ComplexMatrix column = new ComplexMatrix(values.length, 1);
    for (int i = 0; i < values.length; i++) {
      column.data[2 * i] = values[i];
    }
    return column;
  }

  /** Returns a copy of the matrix that has two parts. */
  public static ComplexMatrix of(MatrixView real, MatrixView imag) {
    ComplexMatrix matrix = new ComplexMatrix((int) real.rows(), (int) real.columns());
    try (Workspace work = new Workspace()) {
      matrix.readPart(0, real.copyByColumns(work).address(0, 0));
      matrix.readPart(1, imag.copyByColumns(work).address(0, 0));
    }
    return matrix;
  }

  /** Sets the real parts, which are part 0, or the imaginary ones, from column-major doubles. */
  private void readPart(int part, long address) {
    for (int i = 0; i < rows * columns; i++) {
      data[2 * i + part] = Memory.getDouble(address + (long) i * Double.BYTES);
    }
  }

  /** The reverse of {@link #readPart}. */
  void writePart(int part, long address) {
    for (int i = 0; i < rows * columns; i++) {
      Memory.setDouble(address + (long) i * Double.BYTES, data[2 * i + part]);
    }
  }

  /** Writes the two parts. A column may go to rows. */
  public void copyTo(MatrixView real, MatrixView imag) {
    if (real.rows() != rows) {
      copyTo(real.transposed(), imag.transposed());
      return;
    }
    try (Workspace work = new Workspace()) {
      MatrixView part = real.temporary(work, /* height= */ columns, /* width= */ rows).transposed();
      writePart(0, part.address(0, 0));
      real.copyFrom(part);
      writePart(1, part.address(0, 0));
      imag.copyFrom(part);
    }
  }

  /** Returns whether it has no elements. */
  public boolean isEmpty() {
    return data.length == 0;
  }

  /** Returns whether it holds neither NaN nor an infinity. */
  public boolean isFinite() {
    for (double part : data) {
      if (!Double.isFinite(part)) {
        return false;
      }
    }
    return true;
  }

  ComplexNumber get(int row, int column) {
    int at = 2 * (column * rows + row);
    return new ComplexNumber(data[at], data[at + 1]);
  }

  void set(int row, int column, ComplexNumber value) {
    int at = 2 * (column * rows + row);
    data[at] = value.real();
    data[at + 1] = value.imag();
  }

  boolean isReal() {
    for (int at = 1; at < data.length; at += 2) {
      if (data[at] != 0) {
        return false;
      }
    }
    return true;
  }

  ComplexMatrix adjoint() {
    ComplexMatrix adjoint = new ComplexMatrix(/* rows= */ columns, /* columns= */ rows);
    for (int j = 0; j < columns; j++) {
      for (int i = 0; i < rows; i++) {
        adjoint.set(j, i, get(i, j).conj());
      }
    }
    return adjoint;
  }

  /** Returns the upper triangle of the leading square. */
  ComplexMatrix upperTriangle() {
    ComplexMatrix triangle = new ComplexMatrix(columns, columns);
    for (int j = 0; j < columns; j++) {
      System.arraycopy(data, 2 * j * rows, triangle.data, 2 * j * columns, 2 * (j + 1));
    }
    return triangle;
  }

  ComplexMatrix columnsIn(int[] order) {
    ComplexMatrix moved = new ComplexMatrix(rows, columns);
    for (int j = 0; j < columns; j++) {
      System.arraycopy(data, 2 * order[j] * rows, moved.data, 2 * j * rows, 2 * rows);
    }
    return moved;
  }

  /** Returns the inner product of two columns, of which the first is conjugated. */
  ComplexNumber dot(int first, int second) {
    ComplexNumber sum = ComplexNumber.ZERO;
    for (int i = 0; i < rows; i++) {
      sum = sum.add(get(i, first).conj().mul(get(i, second)));
    }
    return sum;
  }

  /**
   * Multiplies every element by a power of two, so that the largest part is near 1, and returns the
   * power that undoes it.
   */
  int normalise() {
    double largest = Arrays.stream(data).map(Math::abs).max().orElse(0);
    int exponent = largest == 0 ? 0 : Math.getExponent(largest);
    scale(-exponent);
    return exponent;
  }

  ComplexMatrix scale(int exponent) {
    Arrays.setAll(data, i -> Math.scalb(data[i], exponent));
    return this;
  }
}
