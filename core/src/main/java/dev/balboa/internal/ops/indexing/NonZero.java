package dev.balboa.internal.ops.indexing;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Gathers;

/**
 * The positions of the true elements of a bool vector. Only a run can tell how many there are.
 *
 * @param name the user's op
 */
public record NonZero(String name) implements DiscreteOp {
  /** Returns the row-major positions of a tensor's elements that are true or not zero. */
  public static Tensor of(String op, Tensor x) {
    return new NonZero(op).call(x.cast(DType.BOOL).flatten());
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(DType.INT64, Shape.unknown(1));
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    long length = inputs[0].size(0);
    try (Workspace work = new Workspace()) {
      long flags = work.contiguous(inputs[0], DType.BOOL);
      long[] counts = Gathers.countTrue(flags, length);
      Dense result = Dense.allocate(DType.INT64, Shape.vector(counts[counts.length - 1]));
      Gathers.listTrue(work.output(result), flags, length, counts);
      return result;
    }
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    throw Stacks.ragged(name);
  }
}
