package dev.balboa.internal.tensor.index;

import dev.balboa.Index;

/**
 * Takes one position and drops its axis.
 *
 * @param position counts from the end when negative
 */
public record At(long position) implements Index {
  @Override
  public String toString() {
    return Long.toString(position);
  }
}
