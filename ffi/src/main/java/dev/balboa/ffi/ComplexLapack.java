package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Blas;
import java.lang.foreign.MemorySegment;

/**
 * LAPACK's drivers for complex128 matrices, and for the eigenvalues of a real one. Each array is
 * dense and column-major, with the parts of an element side by side, and each routine finds its own
 * working memory. Those that iterate return whether they converged.
 */
public final class ComplexLapack {
  private static final int LAYOUT = Blas.LAPACK_COL_MAJOR();

  private ComplexLapack() {}

  /**
   * Finds the eigenvalues of a real matrix, and the right vectors unless their segment is null. A
   * conjugate pair has one column for its real part and the next for its imaginary part.
   */
  public static boolean dgeev(
      int n, MemorySegment a, MemorySegment real, MemorySegment imag, MemorySegment vectors) {
    return OpenBlas.call(() ->
        Blas.LAPACKE_dgeev(
            LAYOUT,
            (byte) 'N',
            job(vectors, 'V'),
            n,
            a,
            n,
            real,
            imag,
            MemorySegment.NULL,
            1,
            vectors,
            n))
        == 0;
  }

  /** Finds the eigenvalues, and the right vectors unless their segment is null. */
  public static boolean zgeev(int n, MemorySegment a, MemorySegment values, MemorySegment vectors) {
    return OpenBlas.call(() ->
        Blas.LAPACKE_zgeev(
            LAYOUT,
            (byte) 'N',
            job(vectors, 'V'),
            n,
            a,
            n,
            values,
            MemorySegment.NULL,
            1,
            vectors,
            n))
        == 0;
  }

  /** Finds the real eigenvalues of a Hermitian matrix, which its vectors may replace. */
  public static boolean zheevd(int n, MemorySegment a, MemorySegment values, boolean vectors) {
    return OpenBlas.call(() ->
        Blas.LAPACKE_zheevd(LAYOUT, (byte) (vectors ? 'V' : 'N'), (byte) 'L', n, a, n, values))
        == 0;
  }

  /** Finds the real singular values, and the reduced U and V^H unless their segments are null. */
  public static boolean zgesdd(
      int m, int n, MemorySegment a, MemorySegment values, MemorySegment u, MemorySegment vh) {
    return OpenBlas.call(() ->
        Blas.LAPACKE_zgesdd(LAYOUT, job(u, 'S'), m, n, a, m, values, u, m, vh, Math.min(m, n)))
        == 0;
  }

  /** Factorises as Q R in place, with Q as reflections below the diagonal and their factors. */
  public static void zgeqrf(int m, int n, MemorySegment a, MemorySegment tau) {
    OpenBlas.call(() -> Blas.LAPACKE_zgeqrf(LAYOUT, m, n, a, m, tau));
  }

  /** Replaces the reflections of {@link #zgeqrf} by the n columns of Q. */
  public static void zungqr(int m, int n, MemorySegment a, MemorySegment tau) {
    OpenBlas.call(() -> Blas.LAPACKE_zungqr(LAYOUT, m, n, n, a, m, tau));
  }

  /** Factorises as L U in place, and writes the int row, from 1, that each step exchanged with. */
  public static void zgetrf(int n, MemorySegment a, MemorySegment pivots) {
    OpenBlas.call(() -> Blas.LAPACKE_zgetrf(LAYOUT, n, n, a, n, pivots));
  }

  private static byte job(MemorySegment result, char wanted) {
    return (byte) (result.address() == 0 ? 'N' : wanted);
  }
}
