package dev.balboa.internal.cpu;

import dev.balboa.ffi.BlasMatrix;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Bounds;

/**
 * Describes a kernel's matrices to the native libraries, once checked mode has seen their extents.
 */
public final class BlasMatrices {
  private BlasMatrices() {}

  /** Returns whether the sizes and strides fit the libraries' ints. */
  public static boolean fit(Matrix matrix, long rows, long columns) {
    long strides =
        Math.max(Math.abs(matrix.rowStride()), Math.abs(matrix.columnStride())) / Float.BYTES;
    return Math.max(strides, Math.max(rows, columns)) <= Integer.MAX_VALUE;
  }

  /** Returns a matrix to read: itself if it is dense one way, and else a row-major copy. */
  public static BlasMatrix toRead(
      Workspace work, Matrix matrix, int size, long rows, long columns) {
    if (fit(matrix, rows, columns)
        && (hasDenseRows(matrix, size, rows, columns)
            || hasDenseRows(matrix.transposed(), size, columns, rows))) {
      return inPlace(matrix, size, rows, columns);
    }
    Matrix copy = new Matrix(work.temporary(rows * columns * size), columns * size, size);
    Copies.copy(size, new long[] {rows, columns}, copy.operand(), matrix.operand());
    return inPlace(copy, size, rows, columns);
  }

  /** Returns a matrix that is dense one way. A single line counts as row-major if it can. */
  public static BlasMatrix inPlace(Matrix matrix, int size, long rows, long columns) {
    return hasDenseRows(matrix, size, rows, columns)
        ? byRows(matrix, size, rows, columns)
        : byRows(matrix.transposed(), size, columns, rows).transposed();
  }

  /** Returns a matrix whose rows are dense. */
  public static BlasMatrix byRows(Matrix matrix, int size, long rows, long columns) {
    int leading = Math.toIntExact(Math.max(1, rows <= 1 ? columns : matrix.rowStride() / size));
    BlasMatrix described =
        new BlasMatrix(
            matrix.address(),
            size,
            Math.toIntExact(rows),
            Math.toIntExact(columns),
            leading,
            false);
    Bounds.check(described.address(), described.extent());
    return described;
  }

  private static boolean hasDenseRows(Matrix matrix, int size, long rows, long columns) {
    return (matrix.columnStride() == size || columns == 1)
        && (matrix.rowStride() >= columns * size || rows == 1);
  }
}
