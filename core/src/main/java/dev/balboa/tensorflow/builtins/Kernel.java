package dev.balboa.tensorflow.builtins;

import org.jspecify.annotations.Nullable;

/**
 * What a node computes. Its values are tensors, or the internal ones that {@link EdgeValues} lists.
 */
@FunctionalInterface
public interface Kernel {
  /** The outputs of a node that has none. */
  @SuppressWarnings("MutablePublicArray") // It is empty.
  Object[] NOTHING = {};

  /** Returns the outputs, with null for a dead one. */
  @Nullable Object[] apply(NodeCall in);

  /** Returns some values as outputs. */
  static Object[] outputs(Object... values) {
    return values;
  }
}
