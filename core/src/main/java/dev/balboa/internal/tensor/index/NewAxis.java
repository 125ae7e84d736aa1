package dev.balboa.internal.tensor.index;

import dev.balboa.Index;

/** Inserts an axis of size 1. */
public record NewAxis() implements Index {
  @Override
  public String toString() {
    return "None";
  }
}
