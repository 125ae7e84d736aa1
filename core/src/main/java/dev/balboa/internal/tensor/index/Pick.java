package dev.balboa.internal.tensor.index;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Spec;

/**
 * An index that is a tensor: positions along one axis, or a mask over as many axes as it has.
 *
 * @param tensor the integers or truth values
 */
public record Pick(Tensor tensor) implements Index {
  /** Refuses floats. */
  public Pick {
    if (tensor.dtype().isFloating()) {
      throw new IllegalArgumentException(
          "an index must hold integers or be a mask, not %s. Cast it to INT64."
              .formatted(Spec.of(tensor)));
    }
  }

  /** Returns whether this is a mask. */
  public boolean isMask() {
    return tensor.dtype() == DType.BOOL;
  }

  @Override
  public String toString() {
    return Spec.of(tensor).toString();
  }
}
