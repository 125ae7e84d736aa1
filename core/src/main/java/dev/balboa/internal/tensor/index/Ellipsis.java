package dev.balboa.internal.tensor.index;

import dev.balboa.Index;

/** Takes the whole of every axis that the other indices leave. */
public record Ellipsis() implements Index {
  @Override
  public String toString() {
    return "...";
  }
}
