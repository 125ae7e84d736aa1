package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import org.jspecify.annotations.Nullable;

/** An op that takes or gives only positions, sizes or bits, so that no gradient flows through. */
public interface DiscreteOp extends SimpleOp {
  @Override
  default @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return null;
  }
}
