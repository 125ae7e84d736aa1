package dev.balboa.layers;

import dev.balboa.Fixed;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Two linear layers with an activation between them, which a third may gate.
 *
 * @param gateProj gives what is activated, and then multiplies the hidden values; or is null, and
 *     they are activated themselves
 * @param upProj gives the hidden values
 * @param downProj gives the result
 * @param activation an element-wise function
 */
public record FeedForward(
    @Nullable Linear gateProj,
    Linear upProj,
    Linear downProj,
    @Fixed UnaryOperator<Tensor> activation)
    implements Layer {
  /** Draws a layer with no gate. */
  public static FeedForward of(
      Rng random, long width, long hidden, UnaryOperator<Tensor> activation) {
    return new FeedForward(
        null,
        Linear.of(random, width, hidden),
        Linear.of(random, /* in= */ hidden, /* out= */ width),
        activation);
  }

  /** Draws a layer with a gate and no biases. With {@code Activations::silu}, it is Llama's. */
  public static FeedForward gated(
      Rng random, long width, long hidden, UnaryOperator<Tensor> activation) {
    FeedForward plain = of(random, width, hidden, activation);
    return new FeedForward(
            Linear.of(random, width, hidden), plain.upProj, plain.downProj, activation)
        .withoutBias();
  }

  /** Returns this layer with no biases. */
  public FeedForward withoutBias() {
    return new FeedForward(
        gateProj == null ? null : gateProj.withoutBias(),
        upProj.withoutBias(),
        downProj.withoutBias(),
        activation);
  }

  @Override
  public Tensor apply(Tensor x) {
    Tensor hidden = upProj.apply(x);
    return downProj.apply(
        gateProj == null
            ? activation.apply(hidden)
            : activation.apply(gateProj.apply(x)).mul(hidden));
  }
}
