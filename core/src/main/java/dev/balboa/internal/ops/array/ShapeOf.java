package dev.balboa.internal.ops.array;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;

/** A tensor's sizes, as an int64 vector. */
public record ShapeOf() implements DiscreteOp {
  /** Returns a tensor's size along an axis, or throws if that is unknown. */
  public static long knownSize(Tensor x, int axis) {
    long size = x.shape().size(Axes.resolve("size", x, axis));
    if (size < 0) {
      throw new IllegalStateException(
          "size: axis %s of %s is known only when the graph runs. Use shapeTensor()."
              .formatted(axis, Spec.of(x)));
    }
    return size;
  }

  @Override
  public String name() {
    return "shapeTensor";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(DType.INT64, Shape.vector(inputs[0].rank()));
  }

  @Override
  public Tensor[] onComplex(Tensor[] inputs) {
    return new Tensor[] {call(inputs[0].real())};
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    return Sizes.vector(inputs[0].shape().toArray());
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.shared(Sizes.vector(Stacks.rowSizes(inputs[0])));
  }
}
