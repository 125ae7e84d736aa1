package dev.balboa.internal.autodiff;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Op;
import org.jspecify.annotations.Nullable;

/**
 * An op that holds a body, whose gradient can carry on the running sums of its inputs. A body that
 * reads one element of a large input then costs one addition, however deeply it is nested.
 */
public interface Accumulating extends Op {
  /** Returns whether {@link #addGradients} takes a sum for an input. */
  boolean accumulates(int input);

  /**
   * As {@link Op#gradients}, but an input's gradient includes its sum, unless it is null.
   *
   * @param sums for each input, the gradient that it has so far in its own type, or null
   */
  @Nullable Tensor[] addGradients(
      @Nullable Tensor[] sums,
      @Nullable Tensor[] upstream,
      Tensor[] inputs,
      Tensor[] results,
      boolean[] wanted);

  @Override
  default @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    return addGradients(new Tensor[inputs.length], upstream, inputs, results, wanted);
  }
}
