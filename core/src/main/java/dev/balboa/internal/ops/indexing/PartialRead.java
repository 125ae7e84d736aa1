package dev.balboa.internal.ops.indexing;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.SimpleOp;

/**
 * An op that reads a part of its first input. Adding its gradient to a running sum touches only
 * that part, where a gradient of its own would be a whole tensor, mostly of zeros. A loop over the
 * elements would then be quadratic.
 */
public interface PartialRead extends SimpleOp {
  /**
   * Returns the sum of a tensor like the first input and that input's gradient.
   *
   * @param mayOverwrite whether nothing else refers to the sum's storage
   */
  Tensor addGradient(Tensor sum, Tensor upstream, Tensor[] inputs, boolean mayOverwrite);
}
