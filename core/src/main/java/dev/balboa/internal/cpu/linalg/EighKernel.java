package dev.balboa.internal.cpu.linalg;

import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.NormOps_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.jspecify.annotations.Nullable;

/** The eigenvalues and eigenvectors of a finite, symmetric float64 matrix, from EJML. */
public final class EighKernel {
  private EighKernel() {}

  /**
   * Writes the eigenvalues in ascending order to a row, and the vectors to columns if there is a
   * place for them. Only the lower triangle counts, and the upper one must be zero.
   *
   * @return whether the iteration converged
   */
  public static boolean eigh(MatrixView lower, MatrixView values, @Nullable MatrixView vectors) {
    int n = (int) lower.rows();
    int exponent = Math.getExponent(lower.largest());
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
      values.set(0, i, Math.scalb(eigh.getEigenvalue(order[i]).real - shift, exponent));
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
