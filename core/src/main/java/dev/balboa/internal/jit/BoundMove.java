package dev.balboa.internal.jit;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.tensor.Dense;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Binds an op that assembles its result from blocks to a {@link Frame}, as a copy for each. */
final class BoundMove {
  private BoundMove() {}

  static Runnable concat(Concat op, Dense[] inputs, Dense result) {
    List<Runnable> copies = new ArrayList<>();
    long offset = result.offset();
    for (Dense part : inputs) {
      copies.add(Frame.copying(part, result.view(part.shape(), offset, result.strides())));
      offset += part.size(op.axis()) * result.strides()[op.axis()];
    }
    return Frame.inOrder(copies);
  }

  /** Binds a {@link Pad} whose widths are constants. */
  static Runnable pad(Dense[] inputs, Dense result) {
    Tensor inside = DynamicSlice.apply(result, inputs[1], inputs[0].shapeTensor());
    return Frame.inOrder(
        List.of(Frame.copying(inputs[3], result), Frame.copying(inputs[0], (Dense) inside)));
  }

  /** Binds an update of a slice whose place is constant. */
  static Runnable update(SliceUpdate op, Dense[] inputs, Dense result) {
    Tensor[] operands = Arrays.copyOfRange(inputs, 1, inputs.length, Tensor[].class);
    operands[0] = result;
    Dense slice = (Dense) op.view().call(operands);
    return Frame.inOrder(
        List.of(Frame.copying(inputs[0], result), Frame.copying(inputs[1], slice)));
  }
}
