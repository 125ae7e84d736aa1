package dev.balboa.internal.cpu.linalg;

import dev.balboa.internal.tensor.Workspace;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * The singular value decomposition of a finite float64 matrix, from EJML.
 *
 * <p>ojAlgo 57.1 is about twice as fast, but its SVD of a chessboard of zeros and ones is wrong,
 * and it has no limit on iterations.
 */
public final class SvdKernel {
  private SvdKernel() {}

  /**
   * Writes the singular values in descending order to a row, and the vectors to columns if there is
   * a place for them.
   *
   * @return whether the iteration converged
   */
  public static boolean svd(
      MatrixView a, MatrixView values, @Nullable MatrixView u, @Nullable MatrixView v) {
    if (a.rows() < a.columns()) {
      return svd(a.transposed(), values, v, u);
    }
    if (a.rows() == a.columns()) {
      return squareSvd(a, values, u, v);
    }
    // Our QR is many times faster than the library's reduction, so it gets only the square R.
    try (Workspace work = new Workspace()) {
      HouseholderQr qr = new HouseholderQr(work, a);
      MatrixView inner = u == null ? null : a.temporary(work, a.columns(), a.columns());
      boolean converged = squareSvd(qr.r(), values, inner, v);
      if (converged && u != null && inner != null) {
        MatrixView q = a.temporary(work, a.rows(), a.columns());
        qr.writeQ(q);
        u.setProduct(q, inner);
      }
      return converged;
    }
  }

  private static boolean squareSvd(
      MatrixView a, MatrixView values, @Nullable MatrixView u, @Nullable MatrixView v) {
    int n = (int) a.rows();
    double largest = a.largest();
    int exponent = Math.getExponent(largest);
    var svd = DecompositionFactory_DDRM.svd(n, n, u != null, v != null, true);
    if (!Double.isFinite(largest) || !svd.decompose(EjmlMatrices.scaled(a, -exponent))) {
      return false;
    }
    double[] found = svd.getSingularValues();
    int[] order = EjmlMatrices.ascending(n, i -> -found[i]);
    for (int i = 0; i < n; i++) {
      values.set(0, i, Math.scalb(Math.abs(found[order[i]]), exponent));
    }
    if (u != null && v != null) {
      writeColumns(u, svd.getU(null, false), order);
      writeColumns(v, svd.getV(null, false), order);
    }
    return true;
  }

  private static void writeColumns(MatrixView target, DMatrixRMaj source, int[] order) {
    for (int row = 0; row < source.numRows; row++) {
      for (int column = 0; column < order.length; column++) {
        target.set(row, column, source.get(row, order[column]));
      }
    }
  }
}
