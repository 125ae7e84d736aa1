package dev.balboa.internal.ops.indexing;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The view of a block, whose starts and sizes are int64 vectors and so may be run-time values. */
public record DynamicSlice() implements SliceUpdate.View, Partwise {
  private static final DynamicSlice OP = new DynamicSlice();

  /** Takes a block. */
  public static Tensor apply(Tensor x, Tensor starts, Tensor sizes) {
    return OP.call(x, starts, sizes);
  }

  /** Takes a run along one axis, and the whole of the others. */
  public static Tensor along(Tensor x, int axis, Size start, Size length) {
    List<Size> starts = new ArrayList<>(Collections.nCopies(x.rank(), Size.of(0)));
    List<Size> sizes = Sizes.of(x);
    starts.set(axis, start);
    sizes.set(axis, length);
    return apply(x, Sizes.vector(starts), Sizes.vector(sizes));
  }

  @Override
  public String name() {
    return "slice";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Tensor x = inputs[0];
    long[] starts = Sizes.entries(inputs[1]);
    Shape block = Sizes.shape(name(), inputs[2]);
    for (int axis = 0; axis < x.rank(); axis++) {
      long size = x.shape().size(axis);
      long start = starts[axis] == Sizes.UNKNOWN ? 0 : starts[axis];
      if (start < 0 || (size >= 0 && Math.max(block.size(axis), 0) > size - start)) {
        throw new IndexOutOfBoundsException(
            "slice: a block of %s at %s does not lie inside %s."
                .formatted(block, Sizes.describe(starts), Spec.of(x)));
      }
    }
    return new Spec(x.dtype(), block);
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    Dense x = inputs[0];
    long[] strides = x.strides();
    long offset = x.offset();
    for (int axis = 0; axis < strides.length; axis++) {
      offset += inputs[1].bitsAt(axis) * strides[axis];
    }
    return x.view(result.shape(), offset, strides);
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return new SliceUpdate(this)
        .call(Creation.zerosView(inputs[0]), upstream, inputs[1], inputs[2]);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor starts = inputs[1].value();
    Tensor sizes = Stacks.sharedSizes(name(), inputs[2]);
    return Mapped.rows(
        inputs[1].hasRows()
            ? new RowBlocks(count, inputs[0], starts, sizes).get()
            : apply(
                inputs[0].value(),
                Stacks.prepend(Size.of(0), starts),
                Stacks.prepend(count, sizes)));
  }

  @Override
  public Tensor batchUpdate(Size count, Mapped[] inputs) {
    Tensor whole = inputs[0].stacked(count);
    Tensor blocks = inputs[1].stacked(count);
    Tensor starts = inputs[2].value();
    Tensor sizes = Stacks.sharedSizes("set", inputs[3]);
    return inputs[2].hasRows()
        ? new RowBlocks(count, Mapped.rows(whole), starts, sizes).set(blocks)
        : new SliceUpdate(this)
            .call(whole, blocks, Stacks.prepend(Size.of(0), starts), Stacks.prepend(count, sizes));
  }
}
