package dev.balboa.internal.cpu.linalg;

import dev.balboa.internal.cpu.linalg.LuKernel.Scaled;
import dev.balboa.internal.tensor.Workspace;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Computes the cofactors of a finite float64 matrix that is not empty.
 *
 * <p>Each row and column is first brought near 1 by a power of two. The cofactors of that matrix
 * are found as a matrix and a common factor, and all the exponents are put back at the end.
 */
public final class CofactorKernel {
  /** The exponent of a line of zeros. Every cofactor that includes the line then comes out as 0. */
  private static final int OF_ZEROS = -(1 << 20);

  private CofactorKernel() {}

  /** Returns false if the SVD of a singular matrix did not converge. */
  public static boolean write(MatrixView a, MatrixView result) {
    try (Workspace work = new Workspace()) {
      MatrixView balanced = a.copy(work);
      int[] rows = balanceRows(balanced);
      int[] columns = balanceRows(balanced.transposed());
      Scaled factor = byInverse(work, balanced, result);
      if (factor == null) {
        factor = bySvd(work, balanced, result);
      }
      if (factor != null) {
        scale(result, factor, rows, columns);
      }
      return factor != null;
    }
  }

  private static int[] balanceRows(MatrixView a) {
    int[] exponents = new int[(int) a.rows()];
    for (int row = 0; row < exponents.length; row++) {
      MatrixView line = a.from(row, 0).top(1);
      double largest = line.largest();
      exponents[row] = largest == 0 ? OF_ZEROS : Math.getExponent(largest);
      line.scale(-exponents[row]);
    }
    return exponents;
  }

  /**
   * The determinant times the inverse is accurate however near to singular, since errors cancel.
   */
  private static @Nullable Scaled byInverse(Workspace work, MatrixView a, MatrixView result) {
    LuKernel lu = new LuKernel(work, a.transposed().copy(work));
    Scaled determinant = lu.determinant();
    if (determinant.fraction() == 0) {
      return null;
    }
    result.fill(0);
    result.setDiagonal(1);
    lu.solve(result);
    return result.isFinite() ? determinant : null;
  }

  /** The common factor is the product of all singular values but the least, with a sign. */
  private static @Nullable Scaled bySvd(Workspace work, MatrixView a, MatrixView result) {
    long n = a.rows();
    MatrixView values = a.temporary(work, 1, n);
    MatrixView u = a.temporary(work, n, n);
    MatrixView v = a.temporary(work, n, n);
    if (!SvdKernel.svd(a, values, u, v)) {
      return null;
    }
    Scaled factor = new Scaled(signOf(work, u) * signOf(work, v), 0);
    for (long i = 0; i < n - 1; i++) {
      double value = values.get(0, i);
      factor = factor.times(value);
      double share = value == 0 ? 0 : values.get(0, n - 1) / value;
      for (long row = 0; row < n; row++) {
        u.set(row, i, u.get(row, i) * share);
      }
    }
    result.setProduct(u, v.transposed());
    return factor;
  }

  private static double signOf(Workspace work, MatrixView orthogonal) {
    return Math.signum(new LuKernel(work, orthogonal.copy(work)).determinant().fraction());
  }

  /** A cofactor has the scales of all rows and columns but its own. */
  private static void scale(MatrixView result, Scaled factor, int[] rows, int[] columns) {
    long all =
        factor.exponent()
            + Arrays.stream(rows).asLongStream().sum()
            + Arrays.stream(columns).asLongStream().sum();
    for (int row = 0; row < rows.length; row++) {
      for (int column = 0; column < columns.length; column++) {
        double fraction = result.get(row, column) * factor.fraction();
        result.set(row, column, new Scaled(fraction, all - rows[row] - columns[column]).value());
      }
    }
  }
}
