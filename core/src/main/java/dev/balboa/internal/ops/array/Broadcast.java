package dev.balboa.internal.ops.array;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.reduction.SumTo;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;

/**
 * A view that repeats a tensor to the sizes in an int64 vector.
 *
 * @param name the user's op
 */
public record Broadcast(String name) implements SimpleOp, Partwise {
  private static final Broadcast OP = new Broadcast("broadcastTo");

  /** Calls the op. */
  public static Tensor to(Tensor x, Tensor sizes) {
    return OP.call(x, sizes);
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Shape own = inputs[0].shape();
    Shape target = Sizes.shape(name(), inputs[1]);
    boolean fits = own.rank() <= target.rank();
    for (int back = 1; fits && back <= own.rank(); back++) {
      long size = own.size(-back);
      long wanted = target.size(-back);
      fits = size == 1 || size == wanted || size < 0 || wanted < 0;
    }
    if (!fits) {
      throw new InvalidShapeException(
          "broadcastTo: cannot broadcast %s to %s. From the last axis on, each size must be 1 or the same."
              .formatted(Spec.of(inputs[0]), target));
    }
    return new Spec(inputs[0].dtype(), target);
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    Dense x = inputs[0];
    return x.view(result.shape(), x.offset(), x.broadcastStrides(result.shape().rank()));
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return SumTo.apply(upstream, inputs[0].shapeTensor());
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor sizes = Stacks.sharedSizes(name, inputs[1]);
    Tensor stack = Stacks.aligned(inputs[0], (int) sizes.size(0));
    return Mapped.rows(call(stack, Stacks.prepend(count, sizes)));
  }
}
