package dev.balboa.internal.ops.array;

import dev.balboa.Balboa;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Operand;
import java.util.Arrays;
import java.util.List;

/**
 * Pads a tensor with a constant. Its inputs are the tensor, int64 vectors of the padding before it
 * and of the result's sizes, and the scalar constant, which gets no gradient.
 */
public record Pad() implements SimpleOp, Partwise {
  private static final Pad OP = new Pad();

  /** Checks a user's widths, a pair for each axis, and calls the op. */
  public static Tensor apply(Tensor x, long[][] widths, Tensor value) {
    checkWidths(x, widths);
    List<Size> sizes = Sizes.of(x);
    long[] starts = new long[widths.length];
    for (int axis = 0; axis < widths.length; axis++) {
      starts[axis] = widths[axis][0];
      sizes.set(axis, sizes.get(axis).plus(Size.of(widths[axis][0] + widths[axis][1])));
    }
    return into(x, Sizes.vector(starts), Sizes.vector(sizes), value);
  }

  /** Throws unless there is a pair of widths for each axis, and their sums can be sizes. */
  public static void checkWidths(Tensor x, long[][] widths) {
    boolean valid = widths.length == Dispatch.usable("pad", x).rank();
    for (int axis = 0; valid && axis < widths.length; axis++) {
      long[] pair = widths[axis];
      long room = Long.MAX_VALUE - Math.max(0, x.shape().size(axis));
      valid =
          pair != null
              && pair.length == 2
              && pair[0] >= 0
              && pair[1] >= 0
              && pair[0] <= room - pair[1];
    }
    if (!valid) {
      throw new InvalidShapeException(
          "pad: %s needs a pair {before, after} for each axis, neither negative nor overflowing, not %s."
              .formatted(Spec.of(x), Arrays.deepToString(widths)));
    }
  }

  /** Calls the op. */
  public static Tensor into(Tensor x, Tensor starts, Tensor sizes, Tensor value) {
    return OP.call(x, starts, sizes, value);
  }

  @Override
  public String name() {
    return "pad";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(inputs[0].dtype(), Sizes.shape(name(), inputs[2]));
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense x = inputs[0];
    Dense result = Dense.allocate(spec);
    int size = spec.dtype().byteSize();
    DynamicSlice.apply(result, inputs[1], x.shapeTensor()); // It checks that the block fits.
    try (Workspace work = new Workspace()) {
      Operand constant = work.broadcast(inputs[3], result.rank());
      Operand inside = work.target(result);
      long[] sizes = spec.shape().toArray();
      for (int axis = 0; axis < sizes.length; axis++) {
        long before = inputs[1].bitsAt(axis);
        long after = sizes[axis] - before - x.size(axis);
        sizes[axis] = before;
        Copies.copy(size, sizes, inside, constant);
        inside = inside.skip(axis, before);
        sizes[axis] = after;
        Copies.copy(size, sizes, inside.skip(axis, x.size(axis)), constant);
        sizes[axis] = x.size(axis);
      }
      Copies.copy(size, sizes, inside, work.operand(x));
    }
    return result;
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return DynamicSlice.apply(upstream, inputs[1], inputs[0].shapeTensor());
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor sizes = Stacks.sharedSizes(name(), inputs[2]);
    if (inputs[1].hasRows() || inputs[3].hasRows()) {
      return Stacks.composed(inputs, Pad::byOverwriting);
    }
    Tensor starts = Stacks.prepend(Size.of(0), inputs[1].value());
    return Mapped.rows(
        into(inputs[0].value(), starts, Stacks.prepend(count, sizes), inputs[3].value()));
  }

  private static Tensor byOverwriting(List<Tensor> inputs) {
    Tensor x = inputs.getFirst();
    Tensor constant = Broadcast.to(Balboa.stopGradient(inputs.get(3)), inputs.get(2));
    return new SliceUpdate(new DynamicSlice()).call(constant, x, inputs.get(1), x.shapeTensor());
  }
}
