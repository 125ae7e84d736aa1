package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Blas;
import java.lang.foreign.MemorySegment;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * LAPACK's routines, under their own names. Matrices are column-major, and vectors are given by
 * address. Each routine gets its working memory from the function that this is made with.
 *
 * @param memory returns the address of so many bytes, which last until the routine has returned
 */
public record Lapack(LongUnaryOperator memory) {
  /** The largest side for which the length of the working memory fits an int. */
  public static final int LARGEST_SIZE = 26_000;

  private static final int LAYOUT = Blas.LAPACK_COL_MAJOR();

  /** The blocked routines want up to so many elements for each row or column, and a square more. */
  private static final int BLOCK = 65;

  /** Factorises as L U in place, and writes the int row, from 1, that each step exchanged with. */
  public void getrf(BlasMatrix a, long pivots) {
    OpenBlas.call(() ->
        a.isSingle()
            ? Blas.LAPACKE_sgetrf_work(
                LAYOUT, a.rows(), a.columns(), a.start(), a.leading(), at(pivots))
            : Blas.LAPACKE_dgetrf_work(
                LAYOUT, a.rows(), a.columns(), a.start(), a.leading(), at(pivots)));
  }

  /**
   * Factorises the upper triangle as U' U, and returns the first block that is not definite, or 0.
   */
  public int potrf(BlasMatrix a) {
    return OpenBlas.call(() ->
        a.isSingle()
            ? Blas.LAPACKE_spotrf_work(LAYOUT, (byte) 'U', a.rows(), a.start(), a.leading())
            : Blas.LAPACKE_dpotrf_work(LAYOUT, (byte) 'U', a.rows(), a.start(), a.leading()));
  }

  /** Factorises as Q R in place, with Q as reflections below the diagonal and their factors. */
  public void geqrf(BlasMatrix a, long tau) {
    int length = blocked(a.columns());
    MemorySegment work = doubles(length);
    OpenBlas.call(() ->
        a.isSingle()
            ? Blas.LAPACKE_sgeqrf_work(
                LAYOUT, a.rows(), a.columns(), a.start(), a.leading(), at(tau), work, length)
            : Blas.LAPACKE_dgeqrf_work(
                LAYOUT, a.rows(), a.columns(), a.start(), a.leading(), at(tau), work, length));
  }

  /**
   * Reduces a square matrix of doubles to the upper bidiagonal {@code Q' A P}. The reflections of Q
   * are left in its columns, and those of P in its rows, from the superdiagonal on.
   */
  public void gebrd(BlasMatrix a, long diagonal, long superdiagonal, long tauQ, long tauP) {
    int length = blocked(2 * a.rows());
    MemorySegment work = doubles(length);
    OpenBlas.call(() ->
        Blas.LAPACKE_dgebrd_work(
            LAYOUT,
            a.rows(),
            a.rows(),
            a.start(),
            a.leading(),
            at(diagonal),
            at(superdiagonal),
            at(tauQ),
            at(tauP),
            work,
            length));
  }

  /**
   * Replaces an upper bidiagonal matrix's diagonal by its singular values, in descending order, and
   * returns whether they converged. It writes U and V' if there is a place for them.
   */
  public boolean bdsdc(
      int n, long diagonal, long superdiagonal, @Nullable BlasMatrix u, @Nullable BlasMatrix vt) {
    byte vectors = (byte) (u == null ? 'N' : 'I');
    MemorySegment work = doubles((u == null ? 0 : 3L * n * n) + 4L * n);
    MemorySegment ints = doubles(4L * n);
    return OpenBlas.call(() ->
        Blas.LAPACKE_dbdsdc_work(
            LAYOUT,
            (byte) 'U',
            vectors,
            n,
            at(diagonal),
            at(superdiagonal),
            start(u),
            leading(u),
            start(vt),
            leading(vt),
            work,
            ints,
            work,
            ints))
        == 0;
  }

  /**
   * Reduces the symmetric matrix of a lower triangle of doubles to the tridiagonal {@code Q' A Q}.
   * The reflections of Q are left in its columns, from the subdiagonal on.
   */
  public void sytrd(BlasMatrix a, long diagonal, long subdiagonal, long tau) {
    int length = blocked(a.rows());
    MemorySegment work = doubles(length);
    OpenBlas.call(() ->
        Blas.LAPACKE_dsytrd_work(
            LAYOUT,
            (byte) 'L',
            a.rows(),
            a.start(),
            a.leading(),
            at(diagonal),
            at(subdiagonal),
            at(tau),
            work,
            length));
  }

  /**
   * Replaces a tridiagonal matrix's diagonal by its eigenvalues, in ascending order, and returns
   * whether they converged. It writes the vectors if there is a place for them.
   */
  public boolean stedc(int n, long diagonal, long subdiagonal, @Nullable BlasMatrix z) {
    byte vectors = (byte) (z == null ? 'N' : 'I');
    int length = 1 + 4 * n + (z == null ? 0 : n * n);
    int intLength = 3 + 5 * n;
    MemorySegment work = doubles(length);
    MemorySegment ints = doubles(intLength);
    return OpenBlas.call(() ->
        Blas.LAPACKE_dstedc_work(
            LAYOUT,
            vectors,
            n,
            at(diagonal),
            at(subdiagonal),
            start(z),
            leading(z),
            work,
            length,
            ints,
            intLength))
        == 0;
  }

  /** With less than it wants, but an element for each line, a routine only takes smaller blocks. */
  private static int blocked(int lines) {
    return Math.clamp((long) BLOCK * (lines + BLOCK), lines + 1, Integer.MAX_VALUE);
  }

  private MemorySegment doubles(long count) {
    return at(memory.applyAsLong(count * Double.BYTES));
  }

  private static MemorySegment start(@Nullable BlasMatrix matrix) {
    return matrix == null ? MemorySegment.NULL : matrix.start();
  }

  private static int leading(@Nullable BlasMatrix matrix) {
    return matrix == null ? 1 : matrix.leading();
  }

  private static MemorySegment at(long address) {
    return MemorySegment.ofAddress(address);
  }
}
