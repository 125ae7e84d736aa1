package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.elementwise.BinaryOps;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.ops.indexing.SumOfViews;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Operand;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Binds an op that assembles its result from blocks to a {@link Frame}, as a call for each. */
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

  /** Binds the gradient of some views, as an addition for each. */
  static Runnable sum(Frame frame, SumOfViews op, Dense[] inputs, Dense result, Runnable general) {
    DType type = result.dtype();
    if (Stream.of(inputs).anyMatch(x -> x.dtype() != Types.working(type))) {
      return general;
    }
    List<Runnable> calls = new ArrayList<>();
    calls.add(Frame.copying(frame.copyOf(Scalars.ofBits(type, 0)), result));
    for (int i = 0; i < inputs.length; i++) {
      Dense term = inputs[i];
      Operand part = Frame.operand((Dense) op.views().get(i).call(result), term.rank());
      calls.add(
          BinaryOps.ADD
              .kernel(type)
              .bind(term.shape().toArray(), part, part, Frame.operand(term, term.rank())));
    }
    return Frame.inOrder(calls);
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
