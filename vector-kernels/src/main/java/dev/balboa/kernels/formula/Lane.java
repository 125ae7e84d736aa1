package dev.balboa.kernels.formula;

/** The type in which a value is held while it is computed with. */
public enum Lane {
  /** A truth value. */
  MASK,
  /** A 32-bit integer. */
  INT,
  /** A 64-bit integer. */
  LONG,
  /** A 64-bit integer that compares and converts as unsigned. */
  UNSIGNED_LONG,
  /** A float. */
  FLOAT,
  /** A double. */
  DOUBLE;

  /** Returns whether this is {@link #FLOAT} or {@link #DOUBLE}. */
  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  /** Returns the size in bytes; a mask counts as an int. */
  public int size() {
    return this == LONG || this == UNSIGNED_LONG || this == DOUBLE ? 8 : 4;
  }
}
