package dev.balboa.internal.ops.reduction;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Undoes a broadcast by summing, down to the sizes in an int64 vector. It is an op of its own
 * since, with unknown sizes, only the run can tell which axes were broadcast.
 */
public record SumTo() implements SimpleOp, Partwise {
  private static final SumTo OP = new SumTo();

  /** Sums a gradient down to some sizes: by a plain sum if they are known. */
  public static Tensor apply(Tensor gradient, Tensor sizes) {
    Shape target = Sizes.shape(OP.name(), sizes);
    return target.isFullyDefined() ? sumKnown(gradient, target, sizes) : OP.call(gradient, sizes);
  }

  /** Sums the gradient of an element-wise op down to the shape of one of its inputs. */
  public static Tensor unbroadcast(Tensor gradient, int input, Tensor[] inputs) {
    Shape own = inputs[input].shape();
    for (int other = 0; other < inputs.length; other++) {
      if (other != input && mayStretch(inputs[other].shape(), own)) {
        return apply(gradient, inputs[input].shapeTensor());
      }
    }
    return gradient;
  }

  private static boolean mayStretch(Shape other, Shape own) {
    boolean stretches = other.rank() > own.rank();
    for (int back = 1; !stretches && back <= other.rank(); back++) {
      stretches = other.size(-back) != 1 && Math.abs(own.size(-back)) == 1;
    }
    return stretches;
  }

  private static Tensor sumKnown(Tensor gradient, Shape target, Tensor sizes) {
    if (gradient.shape().equals(target)) {
      return gradient;
    }
    boolean[] summed = new boolean[gradient.rank()];
    for (int back = 1; back <= summed.length; back++) {
      summed[summed.length - back] = back > target.rank() || target.size(-back) == 1;
    }
    return Reshape.to(Reduce.sum(gradient, summed, false), sizes);
  }

  @Override
  public String name() {
    return "sumTo";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(inputs[0].dtype(), Sizes.shape(name(), inputs[1]));
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    return (Dense) sumKnown(inputs[0], result.shape(), inputs[1]);
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return Broadcast.to(upstream, inputs[0].shapeTensor());
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor stack = inputs[0].value();
    List<Size> sizes = Stacks.entries(Stacks.sharedSizes(name(), inputs[1]));
    sizes.addFirst(count);
    List<Size> kept = new ArrayList<>(sizes);
    kept.addAll(1, Collections.nCopies(stack.rank() - sizes.size(), Size.of(1)));
    return Mapped.rows(Reshape.to(apply(stack, Sizes.vector(kept)), sizes));
  }
}
