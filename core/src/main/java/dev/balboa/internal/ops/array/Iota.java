package dev.balboa.internal.ops.array;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;

/**
 * The int64 vector 0, 1, ..., whose length is an int64 scalar. A negative length counts as 0.
 *
 * @param name the user's op
 */
public record Iota(String name) implements DiscreteOp {
  /** Calls the op. */
  public static Tensor of(Size length) {
    return new Iota("arange").call(length.tensor());
  }

  /** Returns the positions along one axis of a tensor, shaped to broadcast against it. */
  public static Tensor along(Tensor x, int axis) {
    long[] sizes = new long[x.rank() - axis];
    Arrays.fill(sizes, 1);
    sizes[0] = -1;
    return of(Size.of(x, axis)).reshape(sizes);
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    long length = Sizes.entries(inputs[0])[0];
    return new Spec(DType.INT64, Shape.vector(length == Sizes.UNKNOWN ? -1 : Math.max(length, 0)));
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    return Creation.counting(result.shape(), 0, 1);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    throw Stacks.ragged(name);
  }
}
