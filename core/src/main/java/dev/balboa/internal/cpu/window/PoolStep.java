package dev.balboa.internal.cpu.window;

/** What a pooling op computes. A window's winner is its first NaN, or else its first maximum. */
public enum PoolStep {
  /** Each window's winner. */
  MAX,
  /** The second input, with each window's value added at its winner. */
  MAX_GRADIENT,
  /** The second input, which has the image's shape, at each window's winner. */
  AT_MAX,
  /** Each window's mean, which leaves the padding out. */
  AVERAGE,
  /** The second input, with each window's value shared among its cells. */
  AVERAGE_GRADIENT;

  /** Returns whether it spreads pooled values back over the image. */
  public boolean isBackward() {
    return this == MAX_GRADIENT || this == AVERAGE_GRADIENT;
  }

  /** Returns whether it looks for each window's maximum. */
  public boolean findsWinners() {
    return this != AVERAGE && this != AVERAGE_GRADIENT;
  }
}
