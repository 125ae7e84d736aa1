package dev.balboa.nn;

/** What a sliding window does at the edges of its input. */
public enum Padding {
  /**
   * Pads so that there are {@code ceil(size / stride)} outputs. An odd cell of padding goes at the
   * end, as in TensorFlow.
   */
  SAME,
  /** Does not pad: every window lies within the input. */
  VALID
}
