package dev.balboa.internal.layers;

import dev.balboa.Tensor;
import dev.balboa.internal.batching.Stacks;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.Operand;
import java.util.Arrays;
import java.util.Collections;

/**
 * {@code (x - centre) * gain + offset} in one pass, which is the last step of batch normalisation.
 * The last three inputs are vectors along the last axis of the first, and all have one type.
 */
public record Rescale() implements SimpleOp {
  private static final PerType<Elementwise> KERNELS =
      new PerType<>(type ->
          Elementwise.of(
              "rescale",
              Collections.nCopies(4, Types.element(type)),
              Types.element(type),
              x -> x.get(0).sub(x.get(1)).mulAdd(x.get(2), x.get(3))));

  @Override
  public String name() {
    return "batchNorm";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    for (int i = 1; i < inputs.length; i++) {
      Channels.require(name(), inputs[0], "parameter", inputs[i]);
    }
    return Spec.of(inputs[0]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    try (Workspace work = new Workspace()) {
      Operand[] operands = new Operand[inputs.length + 1];
      Arrays.setAll(
          operands,
          i -> i == 0 ? work.target(result) : work.broadcast(inputs[i - 1], result.rank()));
      KERNELS.get(spec.dtype()).run(spec.shape().toArray(), operands);
    }
    return result;
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return switch (input) {
      case 0 -> upstream.mul(inputs[2]);
      case 1 -> Channels.sum(upstream).mul(inputs[2]).neg();
      case 2 -> Channels.sum(upstream.mul(inputs[0].sub(inputs[1])));
      default -> Channels.sum(upstream);
    };
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    if (inputs[1].hasRows() || inputs[2].hasRows() || inputs[3].hasRows()) {
      return Stacks.composed(
          count, inputs, x -> x.get(0).sub(x.get(1)).mul(x.get(2)).add(x.get(3)));
    }
    return Mapped.rows(call(Arrays.stream(inputs).map(Mapped::value).toArray(Tensor[]::new)));
  }

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    Port x = inputs[0];
    for (int i = 1; i < inputs.length; i++) {
      x = graph.check().channels(x, 1, inputs[i], 0);
    }
    Port centred = graph.op("Sub", x, inputs[1]);
    return graph.op("AddV2", graph.op("Mul", centred, inputs[2]), inputs[3]);
  }
}
