package dev.balboa.linalg;

/** The half of a matrix that a function reads, diagonal included. The other half is ignored. */
public enum Triangle {
  /** The diagonal and what lies below it. */
  LOWER,
  /** The diagonal and what lies above it. */
  UPPER
}
