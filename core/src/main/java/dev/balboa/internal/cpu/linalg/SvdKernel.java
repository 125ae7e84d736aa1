package dev.balboa.internal.cpu.linalg;

import dev.balboa.ffi.Lapack;
import dev.balboa.internal.tensor.Workspace;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * The singular value decomposition of a finite float64 matrix, from LAPACK. EJML stands in where
 * that is missing, or does not converge.
 *
 * <p>ojAlgo 57.1 is about twice as fast as EJML, but its SVD of a chessboard of zeros and ones is
 * wrong, and it has no limit on iterations.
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
    // QR is many times faster than the reduction to two diagonals, so that gets only the square R.
    try (Workspace work = new Workspace()) {
      if (u == null) {
        return squareSvd(HouseholderQr.triangleOf(work, a), values, null, null);
      }
      HouseholderQr qr = new HouseholderQr(work, a);
      MatrixView inner = a.temporary(work, a.columns(), a.columns());
      boolean converged = squareSvd(qr.r(), values, inner, v);
      if (converged) {
        qr.writeQTimes(u, inner);
      }
      return converged;
    }
  }

  /** Both libraries square elements, so those are brought near 1 by an exact power of two. */
  private static boolean squareSvd(
      MatrixView a, MatrixView values, @Nullable MatrixView u, @Nullable MatrixView v) {
    double largest = a.largest();
    int exponent = Math.getExponent(largest);
    boolean suitsLapack =
        a.rows() > EjmlMatrices.LARGEST_QUICKER
            && a.rows() <= Lapack.LARGEST_SIZE
            && a.suitsLibrary();
    boolean converged =
        Double.isFinite(largest)
            && ((suitsLapack && byLapack(a, exponent, values, u, v))
                || byEjml(a, exponent, values, u, v));
    if (converged) {
      values.scale(exponent);
    }
    return converged;
  }

  /** Takes the steps of {@code dgesdd} one by one, so that the workers can share the last. */
  private static boolean byLapack(
      MatrixView given,
      int exponent,
      MatrixView values,
      @Nullable MatrixView u,
      @Nullable MatrixView v) {
    int n = (int) given.rows();
    try (Workspace work = new Workspace()) {
      Lapack lapack = new Lapack(work::temporary);
      MatrixView a = given.copyByColumns(work);
      a.scale(-exponent);
      MatrixView lines = a.temporary(work, 3, n);
      long diagonal = values.address(0, 0);
      lapack.gebrd(
          a.forLapack(), diagonal, lines.address(0, 0), lines.address(1, 0), lines.address(2, 0));
      if (u == null || v == null) {
        return lapack.bdsdc(n, diagonal, lines.address(0, 0), null, null);
      }
      MatrixView left = a.temporary(work, n, n).transposed();
      MatrixView right = a.temporary(work, n, n);
      if (!lapack.bdsdc(
          n, diagonal, lines.address(0, 0), left.forLapack(), right.transposed().forLapack())) {
        return false;
      }
      Reflections.fromLapack(work, a, lines.from(1, 0)).applyTo(left, n);
      Reflections.fromLapack(work, a.transposed().from(1, 0).left(n - 1), lines.from(2, 0))
          .applyTo(right.from(1, 0), n - 1);
      u.copyFrom(left);
      v.copyFrom(right);
      return true;
    }
  }

  private static boolean byEjml(
      MatrixView a,
      int exponent,
      MatrixView values,
      @Nullable MatrixView u,
      @Nullable MatrixView v) {
    int n = (int) a.rows();
    var svd = DecompositionFactory_DDRM.svd(n, n, u != null, v != null, true);
    if (!svd.decompose(EjmlMatrices.scaled(a, -exponent))) {
      return false;
    }
    double[] found = svd.getSingularValues();
    int[] order = EjmlMatrices.ascending(n, i -> -found[i]);
    for (int i = 0; i < n; i++) {
      values.set(0, i, Math.abs(found[order[i]]));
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
