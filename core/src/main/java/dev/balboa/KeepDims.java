package dev.balboa;

import java.util.Arrays;

/**
 * The axes of a reduction that stay in the result with size 1, so that it broadcasts against its
 * input. {@link Balboa#keepDims} makes one.
 */
public final class KeepDims {
  private final int[] axes;

  KeepDims(int... axes) {
    this.axes = axes.clone();
  }

  /** Returns the axes; none stands for all. */
  public int[] axes() {
    return axes.clone();
  }

  @Override
  public String toString() {
    return "keepDims" + Arrays.toString(axes);
  }
}
