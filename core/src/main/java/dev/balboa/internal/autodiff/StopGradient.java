package dev.balboa.internal.autodiff;

import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.PassThrough;
import dev.balboa.internal.tensor.Spec;
import org.jspecify.annotations.Nullable;

/** Its input, which no tape follows any further. It is an op so that graphs remember it. */
public record StopGradient() implements PassThrough {
  @Override
  public String name() {
    return "stopGradient";
  }

  @Override
  public @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return null;
  }

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    return graph.op("StopGradient", inputs[0]);
  }
}
