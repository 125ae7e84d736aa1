package dev.balboa;

/** Which part of a convolution {@link Balboa#convolve} returns. */
public enum ConvolveMode {
  /** Wherever the vectors overlap at all. */
  FULL,
  /** The middle, as long as the longer vector. */
  SAME,
  /** Where the shorter vector lies wholly within the longer. */
  VALID
}
