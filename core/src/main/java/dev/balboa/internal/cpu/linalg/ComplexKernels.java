package dev.balboa.internal.cpu.linalg;

import dev.balboa.ffi.OpenBlas;
import java.util.List;

/**
 * Factorisations of one finite, complex matrix that is not empty, which they may overwrite. Each
 * returns its results, with a vector as a column, or an empty list if it did not converge. Vectors
 * are left out unless they are wanted, and their lengths and phases are not settled.
 */
public sealed interface ComplexKernels permits LapackComplexKernels, JavaComplexKernels {
  /**
   * A matrix may have so many elements, so that its parts and LAPACK's working memory fit arrays.
   */
  long MOST_ELEMENTS = 1 << 28;

  /** Returns LAPACK's kernels if it is there, and else ours. */
  static ComplexKernels best() {
    return OpenBlas.isAvailable() ? new LapackComplexKernels() : new JavaComplexKernels();
  }

  /** Returns the eigenvalues and the right eigenvectors. */
  List<ComplexMatrix> eig(ComplexMatrix a, boolean vectors);

  /** Returns a Hermitian matrix's ascending eigenvalues, and its orthonormal eigenvectors. */
  List<ComplexMatrix> eigh(ComplexMatrix a, boolean vectors);

  /** Returns the descending singular values, and the reduced U and V. */
  List<ComplexMatrix> svd(ComplexMatrix a, boolean vectors);

  /** Returns the reduced Q and R of a matrix that is not wide. */
  List<ComplexMatrix> qr(ComplexMatrix a);

  /** Returns the determinant's phase, and the logarithm of its magnitude. */
  List<ComplexMatrix> slogdet(ComplexMatrix a);
}
