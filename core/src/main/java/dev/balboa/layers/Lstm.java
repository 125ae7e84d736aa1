package dev.balboa.layers;

import dev.balboa.Rng;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import java.util.List;
import java.util.Map;

/**
 * A long short-term memory over {@code [batch, length, in]}, which gives {@code [batch, length,
 * hidden]}. The gates lie in PyTorch's order: input, forget, cell, output.
 *
 * @param weightIh {@code [in, 4 * hidden]}
 * @param weightHh {@code [hidden, 4 * hidden]}
 * @param biasIh the input's bias
 * @param biasHh the state's bias
 */
public record Lstm(Tensor weightIh, Tensor weightHh, Tensor biasIh, Tensor biasHh)
    implements Layer, TorchLayout {
  /** Draws a layer. */
  public static Lstm of(Rng random, long in, long hidden) {
    long gates = 4 * hidden;
    return new Lstm(
        Weights.uniform(random, hidden, in, gates),
        Weights.uniform(random, hidden, hidden, gates),
        Weights.uniform(random, hidden, gates),
        Weights.uniform(random, hidden, gates));
  }

  /**
   * What one step hands to the next.
   *
   * @param hidden its output, {@code [batch, hidden]}
   * @param cell its memory, likewise
   */
  public record State(Tensor hidden, Tensor cell) {}

  @Override
  public Tensor apply(Tensor x) {
    Tensor none = Recurrence.noState(x, weightHh);
    return apply(x, new State(none, none)).output();
  }

  /** Goes on from a state, and returns the last one too. */
  public Scanned<State, Tensor> apply(Tensor x, State first) {
    return Recurrence.run("Lstm", x, new Linear(weightIh, biasIh.add(biasHh)), first, this::step);
  }

  private Scanned<State, Tensor> step(State state, Tensor input) {
    List<Tensor> gates = input.add(state.hidden().matmul(weightHh)).split(4, -1);
    Tensor cell =
        gates
            .get(1)
            .sigmoid()
            .mul(state.cell())
            .add(gates.get(0).sigmoid().mul(gates.get(2).tanh()));
    Tensor hidden = gates.get(3).sigmoid().mul(cell.tanh());
    return new Scanned<>(new State(hidden, cell), hidden);
  }

  @Override
  public void fromTorch(Map<String, Tensor> entries) {
    Weights.recurrentFromTorch(entries);
  }
}
