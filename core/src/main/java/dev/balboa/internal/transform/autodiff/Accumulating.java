package dev.balboa.internal.transform.autodiff;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Op;
import org.jspecify.annotations.Nullable;

/**
 * A branch or loop op whose gradient rule adds into its inputs' running gradient sums, instead of
 * returning new tensors. The gradient of a body that reads one element of a large input then costs
 * one addition, however deeply it is nested.
 */
public interface Accumulating extends Op {
  /** Returns whether {@link #addGradients} takes a sum for an input. */
  boolean accumulates(int input);

  /**
   * As {@link Op#gradients}, but each input's running sum, if it is not null, is added to its
   * gradient.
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
