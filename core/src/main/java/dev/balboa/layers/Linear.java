package dev.balboa.layers;

import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.nn.Nn;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Multiplies {@code [..., in]} by a matrix, and adds a bias.
 *
 * @param weight {@code [in, out]}
 * @param bias {@code [out]}, or null
 */
public record Linear(Tensor weight, @Nullable Tensor bias) implements Layer, TorchLayout {
  /** Draws a layer. */
  public static Linear of(Rng random, long in, long out) {
    Tensor weight = Weights.uniform(random, in, in, out);
    return new Linear(weight, Weights.biasOf(random, weight, out));
  }

  /** Returns this layer with no bias. */
  public Linear withoutBias() {
    return new Linear(weight, null);
  }

  @Override
  public Tensor apply(Tensor x) {
    return bias == null ? x.matmul(weight) : Nn.linear(x, weight, bias);
  }

  @Override
  public void fromTorch(Map<String, Tensor> entries) {
    entries.computeIfPresent("weight", (_, theirs) -> theirs.transpose());
  }
}
