package dev.balboa.linalg;

/** How many vectors the orthogonal factors of an m by n matrix have. */
public enum Extent {
  /** {@code min(m, n)}, which is enough to rebuild the matrix. */
  REDUCED,
  /** As many as make each orthogonal factor square. */
  FULL
}
