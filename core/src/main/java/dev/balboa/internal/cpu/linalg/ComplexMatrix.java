package dev.balboa.internal.cpu.linalg;

import java.util.Arrays;
import java.util.stream.IntStream;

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
    for (int i = 0; i < matrix.rows; i++) {
      for (int j = 0; j < matrix.columns; j++) {
        matrix.set(i, j, new ComplexNumber(real.get(i, j), imag.get(i, j)));
      }
    }
    return matrix;
  }

  /** Writes the two parts. A column may go to rows. */
  public void copyTo(MatrixView real, MatrixView imag) {
    if (real.rows() != rows) {
      copyTo(real.transposed(), imag.transposed());
      return;
    }
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < columns; j++) {
        real.set(i, j, get(i, j).real());
        imag.set(i, j, get(i, j).imag());
      }
    }
  }

  /** Returns whether it has no elements. */
  public boolean isEmpty() {
    return data.length == 0;
  }

  /** Returns whether it holds neither NaN nor an infinity. */
  public boolean isFinite() {
    return Arrays.stream(data).allMatch(Double::isFinite);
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
    return IntStream.range(0, rows * columns).allMatch(i -> data[2 * i + 1] == 0);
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
