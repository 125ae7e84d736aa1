package dev.balboa.internal.ops.indexing;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Gathers;
import java.util.List;

/**
 * Gathers along an axis, as NumPy's {@code take} does. The indices' axes replace that axis in the
 * result.
 *
 * @param name the user's op
 * @param axis the axis, counted from the front
 */
public record Take(String name, int axis) implements PartialRead, Placing.Simple, Partwise {
  /** Checks the operands and calls the op. */
  public static Tensor apply(String op, Tensor x, Tensor indices, int axis) {
    int resolved = Axes.resolve(op, Dispatch.usable(op, x), axis);
    return new Take(op, resolved).call(x, Positions.requireIntegers(op, indices));
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Shape shape = inputs[0].shape();
    Shape front = shape.slice(0, axis).concatenateWith(inputs[1].shape());
    return new Spec(inputs[0].dtype(), front.concatenateWith(shape.slice(axis + 1, shape.rank())));
  }

  @Override
  public void runInto(Dense result, Dense[] inputs) {
    Dense x = inputs[0];
    try (Workspace work = new Workspace()) {
      long positions = Positions.toRead(name, work, inputs[1], x, axis);
      long[] sizes = x.shape().toArray();
      sizes[axis] = inputs[1].shape().numElements();
      Gathers.take(
          x.dtype().byteSize(), sizes, axis, work.output(result), work.operand(x), positions);
    }
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return addGradient(Creation.zerosView(inputs[0]), upstream, inputs, false);
  }

  @Override
  public Tensor addGradient(Tensor sum, Tensor upstream, Tensor[] inputs, boolean mayOverwrite) {
    List<Size> sizes = Sizes.of(inputs[0]);
    Size count = Sizes.product(Sizes.of(inputs[1]));
    sizes.set(axis, count);
    Tensor rows = Permute.move(name, Reshape.to(upstream, sizes), axis, 0);
    Tensor before = Permute.move(name, sum, axis, 0);
    Tensor sums =
        Scatter.ADD.call(mayOverwrite, before, Reshape.to(inputs[1], List.of(count)), rows);
    return Permute.move(name, sums, 0, axis);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor x = inputs[0].value();
    Tensor indices = inputs[1].value();
    if (!inputs[0].hasRows()) {
      return Mapped.rows(call(x, indices).moveAxis(axis, 0));
    }
    if (!inputs[1].hasRows()) {
      Tensor positions = ResolveIndices.inRows(name, indices, inputs[0], axis);
      return Mapped.rows(new Take(name, axis + 1).call(x, positions));
    }
    Tensor positions = ResolveIndices.inJoinedRows(name, count, inputs[1], inputs[0], axis);
    return Mapped.rows(call(Stacks.join(x, axis), positions).moveAxis(axis, 0));
  }

  @Override
  public boolean onlyMoves(int input) {
    return input == 0;
  }
}
