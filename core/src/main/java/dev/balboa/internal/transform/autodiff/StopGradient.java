package dev.balboa.internal.transform.autodiff;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.PassThrough;
import org.jspecify.annotations.Nullable;

/**
 * An identity op through which no gradient flows. It is an op, so that it stays in a traced graph.
 */
public record StopGradient() implements PassThrough {
  @Override
  public String name() {
    return "stopGradient";
  }

  @Override
  public @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return null;
  }
}
