package dev.balboa.layers;

import dev.balboa.Rng;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.nn.Nn;
import java.util.List;
import java.util.Map;

/**
 * A gated recurrent unit over {@code [batch, length, in]}, which gives {@code [batch, length,
 * hidden]}. The gates lie in PyTorch's order: reset, update, new.
 *
 * @param weightIh {@code [in, 3 * hidden]}
 * @param weightHh {@code [hidden, 3 * hidden]}
 * @param biasIh the input's bias
 * @param biasHh the state's bias
 */
public record Gru(Tensor weightIh, Tensor weightHh, Tensor biasIh, Tensor biasHh)
    implements Layer, TorchLayout {
  /** Draws a layer. */
  public static Gru of(Rng random, long in, long hidden) {
    long gates = 3 * hidden;
    return new Gru(
        Weights.uniform(random, hidden, in, gates),
        Weights.uniform(random, hidden, hidden, gates),
        Weights.uniform(random, hidden, gates),
        Weights.uniform(random, hidden, gates));
  }

  @Override
  public Tensor apply(Tensor x) {
    return apply(x, Recurrence.noState(x, weightHh)).output();
  }

  /** Goes on from a state {@code [batch, hidden]}, and returns the last one too. */
  public Scanned<Tensor, Tensor> apply(Tensor x, Tensor first) {
    return Recurrence.run("Gru", x, new Linear(weightIh, biasIh), first, this::step);
  }

  private Scanned<Tensor, Tensor> step(Tensor state, Tensor input) {
    List<Tensor> ofInput = input.split(3, -1);
    List<Tensor> ofState = Nn.linear(state, weightHh, biasHh).split(3, -1);
    Tensor reset = ofInput.get(0).add(ofState.get(0)).sigmoid();
    Tensor fresh = ofInput.get(2).add(reset.mul(ofState.get(2))).tanh();
    Tensor next = fresh.add(ofInput.get(1).add(ofState.get(1)).sigmoid().mul(state.sub(fresh)));
    return new Scanned<>(next, next);
  }

  @Override
  public void fromTorch(Map<String, Tensor> entries) {
    Weights.recurrentFromTorch(entries);
  }
}
