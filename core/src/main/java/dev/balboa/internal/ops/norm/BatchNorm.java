package dev.balboa.internal.ops.norm;

import static dev.balboa.internal.ops.elementwise.ChainRule.times;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Decomposable;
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
public record BatchNorm() implements SimpleOp, Decomposable {
  private static final PerType<Elementwise> KERNELS =
      new PerType<>(type ->
          Elementwise.of(
              "rescale",
              Collections.nCopies(4, Types.element(type)),
              Types.element(type),
              // The distance from the centre may overflow, and half of it cannot.
              x -> x.get(0).mul(0.5).sub(x.get(1).mul(0.5)).mulAdd(x.get(2).mul(2), x.get(3))));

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
      case 0 -> times(upstream, inputs[2]);
      case 1 -> times(Channels.sum(upstream), inputs[2]).neg();
      case 2 -> Channels.sum(times(upstream, inputs[0].sub(inputs[1])));
      default -> Channels.sum(upstream);
    };
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    if (inputs[1].hasRows() || inputs[2].hasRows() || inputs[3].hasRows()) {
      return Stacks.composed(inputs, x -> decomposed(x.toArray(Tensor[]::new)));
    }
    return Mapped.rows(call(Arrays.stream(inputs).map(Mapped::value).toArray(Tensor[]::new)));
  }

  /** The calls fuse into one pass again. */
  @Override
  public boolean decomposes(Tensor[] inputs) {
    return true;
  }

  @Override
  public Tensor decomposed(Tensor[] inputs) {
    return inputs[0].mul(0.5).sub(inputs[1].mul(0.5)).mul(inputs[2].mul(2)).add(inputs[3]);
  }
}
