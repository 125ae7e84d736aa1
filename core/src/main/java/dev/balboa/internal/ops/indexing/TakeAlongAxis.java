package dev.balboa.internal.ops.indexing;

import dev.balboa.Balboa;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Shortcut;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Gathers;

/**
 * Picks from each line along an axis by that line's own indices. The other axes of the two inputs
 * broadcast.
 *
 * @param axis the axis, counted from the front
 */
public record TakeAlongAxis(int axis) implements Composite.Simple, Shortcut {
  private static final String OP = "takeAlongAxis";

  @Override
  public String name() {
    return OP;
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    long[] sizes = inputs[0].shape().toArray();
    sizes[axis] = 1;
    return new Spec(
        inputs[0].dtype(), Axes.broadcast(OP, Shape.of(sizes), inputs[1].shape(), inputs));
  }

  @Override
  public Tensor expand(Tensor[] inputs) {
    Tensor x = inputs[0];
    Tensor lineStarts = Balboa.tensor(0L);
    Size stride = Size.of(1);
    Tensor offsets = ResolveIndices.along(OP, inputs[1], x, axis);
    for (int at = x.rank() - 1; at >= 0; at--) {
      if (at == axis) {
        offsets = at == x.rank() - 1 ? offsets : offsets.mul(stride.tensor());
      } else {
        lineStarts = lineStarts.add(Iota.along(x, at).mul(stride.tensor()));
      }
      stride = stride.times(Size.of(x, at));
    }
    return new Take(OP, 0).call(x.flatten(), offsets.add(lineStarts));
  }

  @Override
  public boolean suits(Tensor[] inputs) {
    return axis == inputs[0].rank() - 1
        && inputs[0].shape().slice(0, axis).equals(inputs[1].shape().slice(0, axis))
        && inputs[1].shape().isFullyDefined();
  }

  @Override
  public Dense[] tryRun(Dense[] inputs, Spec[] results) {
    Dense x = inputs[0];
    try (Workspace work = new Workspace()) {
      long positions = Positions.toRead(OP, work, inputs[1], x, axis);
      Dense result = Dense.allocate(results[0]);
      Gathers.takeAlongLines(
          x.dtype().byteSize(),
          result.shape().toArray(),
          work.output(result),
          work.operand(x),
          positions);
      return new Dense[] {result};
    }
  }
}
