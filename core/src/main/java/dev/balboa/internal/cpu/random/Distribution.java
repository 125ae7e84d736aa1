package dev.balboa.internal.cpu.random;

/** The distributions that a kernel can draw from. All others are derived from these. */
public enum Distribution {
  /** Every bit pattern alike. */
  BITS,
  /** From 0 up to, but without, 1. */
  UNIFORM,
  /** Mean 0 and standard deviation 1. */
  NORMAL,
  /** The normal numbers that lie between -2 and 2. */
  TRUNCATED_NORMAL
}
