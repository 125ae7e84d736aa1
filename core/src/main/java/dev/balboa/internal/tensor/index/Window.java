package dev.balboa.internal.tensor.index;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Spec;

/**
 * A slice of a fixed length whose start is a tensor.
 *
 * @param start an integer scalar, which counts from the end if negative
 * @param length how many positions are taken
 */
public record Window(Tensor start, long length) implements Index {
  /** Checks the start's type and the length. */
  public Window {
    if (!start.dtype().isInteger() || start.rank() != 0 || length < 0) {
      throw new IllegalArgumentException(
          "window: takes an integer scalar and a length of 0 or more, not %s and %s."
              .formatted(Spec.of(start), length));
    }
  }

  @Override
  public String toString() {
    return "window of " + length;
  }
}
