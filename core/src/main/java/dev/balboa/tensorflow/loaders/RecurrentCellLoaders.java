package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.concat;

import dev.balboa.Balboa;
import dev.balboa.Scanned;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.norm.Channels;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.nn.Nn;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads the fused LSTM and GRU cells, whose outputs include every gate. */
final class RecurrentCellLoaders {
  /** What an LSTM carries from step to step. */
  private record State(Tensor cell, Tensor hidden) {}

  private final double forgetBias;
  private final double clip;
  private final boolean hasPeepholes;

  /** Whether the weights' columns are input, forget, candidate, output, or swap the middle two. */
  private final boolean forgetIsSecond;

  private RecurrentCellLoaders(NodeView node) {
    this.forgetIsSecond = node.op().equals("BlockLSTMV2");
    this.forgetBias = forgetIsSecond ? 0 : node.real("forget_bias", 1);
    this.clip = node.real("cell_clip", forgetIsSecond ? 0 : 3);
    this.hasPeepholes = node.bool("use_peephole", false);
  }

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "GRUBlockCell" -> _ -> RecurrentCellLoaders::gru;
      case "LSTMBlockCell" -> node -> Layers.widened(0, new RecurrentCellLoaders(node)::oneStep);
      case "BlockLSTM", "BlockLSTMV2" ->
          node -> Layers.widened(1, new RecurrentCellLoaders(node)::allSteps);
      default -> null;
    };
  }

  private List<Tensor> oneStep(List<Tensor> in) {
    return step(in.get(0), new State(in.get(1), in.get(2)), in.subList(3, in.size()));
  }

  /** Runs as many steps as the first input says. The outputs of the others are zeros. */
  private List<Tensor> allSteps(List<Tensor> in) {
    Tensor sequence = Layers.shaped("input", in.get(1), Shape.unknown(3));
    Size steps = Size.of(Layers.shaped("length", in.get(0), Shape.scalar()));
    Scanned<State, List<Tensor>> all =
        Balboa.scan(
            (State state, Tensor x) -> {
              List<Tensor> outputs = step(x, state, in.subList(4, in.size()));
              return new Scanned<>(new State(outputs.get(1), outputs.getLast()), outputs);
            },
            new State(in.get(2), in.get(3)),
            DynamicSlice.along(sequence, 0, Size.of(0), steps));
    List<Size> sizes = Sizes.of(in.get(2));
    sizes.addFirst(Size.of(sequence, 0));
    Tensor zero = Scalars.ofBits(sequence.dtype(), 0);
    return all.output().stream()
        .map(output -> Pad.into(output, Sizes.vector(0, 0, 0), Sizes.vector(sizes), zero))
        .toList();
  }

  /** The parameters are the weights, the input, forget and output peepholes, and the bias. */
  private List<Tensor> step(Tensor x, State state, List<Tensor> parameters) {
    Tensor before = Layers.shaped("cell state", state.cell(), state.hidden().shape());
    List<Tensor> gates = gates(x, state.hidden(), parameters.get(0), parameters.get(4), 4);
    Tensor input = gate(gates.get(0), before, parameters.get(1));
    Tensor forget =
        gate(gates.get(forgetIsSecond ? 1 : 2).add(forgetBias), before, parameters.get(2));
    Tensor candidate = gates.get(forgetIsSecond ? 2 : 1).tanh();
    Tensor unclipped = input.mul(candidate).add(forget.mul(before));
    Tensor cell = clip > 0 ? unclipped.clip(-clip, clip) : unclipped;
    Tensor output = gate(gates.get(3), cell, parameters.get(3));
    Tensor squashed = cell.tanh();
    return List.of(input, cell, forget, output, candidate, squashed, output.mul(squashed));
  }

  private Tensor gate(Tensor sum, Tensor cell, Tensor peephole) {
    if (!hasPeepholes) {
      return sum.sigmoid();
    }
    Channels.require("LSTM", cell, "peephole", peephole);
    return sum.add(cell.mul(peephole)).sigmoid();
  }

  private static List<Tensor> gru(List<Tensor> in) {
    Tensor x = in.get(0);
    Tensor hidden = in.get(1);
    List<Tensor> gates = gates(x, hidden, in.get(2), in.get(4), 2);
    Tensor reset = gates.get(0).sigmoid();
    Tensor update = gates.get(1).sigmoid();
    Tensor candidate = gates(x, hidden.mul(reset), in.get(3), in.get(5), 1).getFirst().tanh();
    return List.of(reset, update, candidate, update.mul(hidden.sub(candidate)).add(candidate));
  }

  /** Returns what goes into each of so many gates, whose weights lie side by side. */
  private static List<Tensor> gates(
      Tensor x, Tensor hidden, Tensor weights, Tensor bias, int count) {
    long width = Layers.shaped("hidden state", hidden, Shape.unknown(2)).shape().size(1);
    Layers.shaped("weights", weights, Shape.of(-1, width < 0 ? -1 : count * width));
    return Nn.linear(concat(List.of(x, hidden), 1), weights, bias).split(count, 1);
  }
}
