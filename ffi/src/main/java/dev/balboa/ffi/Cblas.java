package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Blas;

/** OpenBLAS's triangular solve, and its product of doubles. */
public final class Cblas {
  private Cblas() {}

  /**
   * Computes {@code C = A B + beta C} in doubles, for a row-major C. With a {@code beta} of 0, C is
   * not read.
   */
  public static void dgemm(BlasMatrix a, BlasMatrix b, double beta, BlasMatrix c) {
    OpenBlas.call(() -> {
      Blas.cblas_dgemm(
          Blas.CblasRowMajor(),
          operation(a),
          operation(b),
          c.rows(),
          c.columns(),
          a.columns(),
          1,
          a.start(),
          a.leading(),
          b.start(),
          b.leading(),
          beta,
          c.start(),
          c.leading());
      return 0;
    });
  }

  /**
   * Replaces B by the X for which {@code T X = B}. B may lie either way.
   *
   * @param isLower which triangle of T is read
   * @param hasUnitDiagonal whether its diagonal is taken for ones
   */
  public static void trsm(BlasMatrix t, boolean isLower, boolean hasUnitDiagonal, BlasMatrix b) {
    // A column-major B is the row-major one of the transposed system.
    int side = b.byColumns() ? Blas.CblasRight() : Blas.CblasLeft();
    BlasMatrix x = b.byColumns() ? b.transposed() : b;
    int operation = operation(b.byColumns() ? t.transposed() : t);
    int stored = isLower != t.byColumns() ? Blas.CblasLower() : Blas.CblasUpper();
    int diagonal = hasUnitDiagonal ? Blas.CblasUnit() : Blas.CblasNonUnit();
    int layout = Blas.CblasRowMajor();
    OpenBlas.call(() -> {
      if (t.isSingle()) {
        Blas.cblas_strsm(
            layout,
            side,
            stored,
            operation,
            diagonal,
            x.rows(),
            x.columns(),
            1,
            t.start(),
            t.leading(),
            x.start(),
            x.leading());
      } else {
        Blas.cblas_dtrsm(
            layout,
            side,
            stored,
            operation,
            diagonal,
            x.rows(),
            x.columns(),
            1,
            t.start(),
            t.leading(),
            x.start(),
            x.leading());
      }
      return 0;
    });
  }

  private static int operation(BlasMatrix matrix) {
    return matrix.byColumns() ? Blas.CblasTrans() : Blas.CblasNoTrans();
  }
}
