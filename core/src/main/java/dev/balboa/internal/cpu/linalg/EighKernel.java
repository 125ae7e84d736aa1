package dev.balboa.internal.cpu.linalg;

import dev.balboa.ffi.Lapack;
import dev.balboa.internal.tensor.Workspace;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.NormOps_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * The eigenvalues and eigenvectors of a finite, symmetric float64 matrix, from LAPACK. EJML stands
 * in where that is missing, or does not converge.
 */
public final class EighKernel {
  private EighKernel() {}

  /**
   * Writes the eigenvalues in ascending order to a row, and the vectors to columns if there is a
   * place for them. Only the lower triangle counts, and the upper one must be zero.
   *
   * @return whether the iteration converged
   */
  public static boolean eigh(MatrixView lower, MatrixView values, @Nullable MatrixView vectors) {
    // Both libraries square elements, so those are brought near 1 by an exact power of two.
    int exponent = Math.getExponent(lower.largest());
    boolean suitsLapack =
        lower.rows() > EjmlMatrices.LARGEST_QUICKER
            && lower.rows() <= Lapack.LARGEST_SIZE
            && lower.suitsLibrary();
    boolean converged =
        (suitsLapack && byLapack(lower, exponent, values, vectors))
            || byEjml(lower, exponent, values, vectors);
    if (converged) {
      values.scale(exponent);
    }
    return converged;
  }

  /** Takes the steps of {@code dsyevd} one by one, so that the workers can share the last. */
  private static boolean byLapack(
      MatrixView lower, int exponent, MatrixView values, @Nullable MatrixView vectors) {
    int n = (int) lower.rows();
    try (Workspace work = new Workspace()) {
      Lapack lapack = new Lapack(work::temporary);
      MatrixView a = lower.copyByColumns(work);
      a.scale(-exponent);
      MatrixView lines = a.temporary(work, 2, n);
      long diagonal = values.address(0, 0);
      lapack.sytrd(a.forLapack(), diagonal, lines.address(0, 0), lines.address(1, 0));
      if (vectors == null) {
        return lapack.stedc(n, diagonal, lines.address(0, 0), null);
      }
      MatrixView found = a.temporary(work, n, n).transposed();
      if (!lapack.stedc(n, diagonal, lines.address(0, 0), found.forLapack())) {
        return false;
      }
      Reflections.fromLapack(work, a.from(1, 0).left(n - 1), lines.from(1, 0))
          .applyTo(found.from(1, 0), n - 1);
      vectors.copyFrom(found);
      return true;
    }
  }

  private static boolean byEjml(
      MatrixView lower, int exponent, MatrixView values, @Nullable MatrixView vectors) {
    int n = (int) lower.rows();
    var eigh = DecompositionFactory_DDRM.eig(n, vectors != null, true);
    double shift = 0;
    if (!eigh.decompose(symmetric(lower, exponent, shift))) {
      // The library holds each off-diagonal entry against its neighbours on the diagonal. Where
      // many eigenvalues are 0, those underflow. A shift moves them all away, and no eigenvector.
      shift = 2 * NormOps_DDRM.normF(symmetric(lower, exponent, 0));
      if (!eigh.decompose(symmetric(lower, exponent, shift))) {
        return false;
      }
    }
    int[] order = EjmlMatrices.ascending(n, i -> eigh.getEigenvalue(i).real);
    for (int i = 0; i < n; i++) {
      values.set(0, i, eigh.getEigenvalue(order[i]).real - shift);
      if (vectors != null) {
        DMatrixRMaj vector = eigh.getEigenVector(order[i]);
        for (int row = 0; row < n; row++) {
          vectors.set(row, i, vector.get(row));
        }
      }
    }
    return true;
  }

  /**
   * Returns the whole matrix of a lower triangle, scaled down, and with a shift on its diagonal.
   */
  private static DMatrixRMaj symmetric(MatrixView lower, int exponent, double shift) {
    DMatrixRMaj matrix = EjmlMatrices.scaled(lower, -exponent);
    for (int row = 0; row < matrix.numRows; row++) {
      matrix.add(row, row, shift);
      for (int column = 0; column < row; column++) {
        matrix.set(column, row, matrix.get(row, column));
      }
    }
    return matrix;
  }
}
