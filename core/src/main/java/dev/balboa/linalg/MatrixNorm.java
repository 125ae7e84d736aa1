package dev.balboa.linalg;

/** The norms of a matrix, each with NumPy's {@code ord}. */
public enum MatrixNorm {
  /** The root of the sum of squares: {@code "fro"}. */
  FROBENIUS,
  /** The sum of the singular values: {@code "nuc"}. */
  NUCLEAR,
  /** The largest sum of a column's magnitudes: {@code 1}. */
  ONE,
  /** The smallest sum of a column's magnitudes: {@code -1}. */
  MINUS_ONE,
  /** The largest singular value: {@code 2}. */
  TWO,
  /** The smallest singular value: {@code -2}. */
  MINUS_TWO,
  /** The largest sum of a row's magnitudes: {@code inf}. */
  INFINITY,
  /** The smallest sum of a row's magnitudes: {@code -inf}. */
  MINUS_INFINITY
}
