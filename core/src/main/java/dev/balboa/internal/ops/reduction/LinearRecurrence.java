package dev.balboa.internal.ops.reduction;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;

/**
 * Solves {@code y[i] = a[i] * y[i - 1] + b[i]} along an axis, for inputs a and b of one shape. It
 * is the gradient of a running product, and its own gradient is another of its kind.
 *
 * @param axis the axis, counted from the front
 */
public record LinearRecurrence(int axis) implements SimpleOp {
  /** Solves {@code y[i] = a[i + 1] * y[i + 1] + b[i]}. */
  Tensor backwards(Tensor a, Tensor b) {
    return call(Cumulative.shifted(a.flip(axis), axis, 0), b.flip(axis)).flip(axis);
  }

  @Override
  public String name() {
    return "cumulativeProdGradient";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(inputs[0].dtype(), inputs[0].shape().mergeWith(inputs[1].shape()));
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    try (Workspace work = new Workspace()) {
      Cumulative.scans(spec.shape(), axis)
          .recur(
              work.outputFrom(result, DType.FLOAT64, inputs[1]),
              work.contiguous(inputs[0], DType.FLOAT64));
    }
    return result;
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    Tensor carried = backwards(inputs[0], upstream);
    return input == 1 ? carried : ChainRule.product(carried, Cumulative.shifted(result, axis, 0));
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(new LinearRecurrence(axis + 1).call(Stacks.all(count, inputs)));
  }
}
