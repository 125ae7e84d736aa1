package dev.balboa.internal.ops.window;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.ConvolutionPass;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.Arrays;
import java.util.List;

/**
 * The batching rule of a convolution. Rows that share a filter are more images, and rows with
 * filters of their own are more groups.
 *
 * @param op the call on one row
 * @param count the number of rows
 */
record ConvolutionBatching(ConvolutionOp op, Size count) {
  /** Takes the op's inputs, and returns the stack of its results. */
  Tensor apply(Mapped[] inputs) {
    if (op.pass() != ConvolutionPass.FILTER_GRADIENT && !inputs[1].hasRows()) {
      return asImages(inputs);
    }
    // An op's number of groups is a positive int that is fixed when it is recorded.
    if (count.isKnown() && count.value() > 0 && count.value() <= Integer.MAX_VALUE / op.groups()) {
      return asGroups(inputs);
    }
    return Stacks.composed(inputs, new ComposedConvolution(op)::apply).value();
  }

  private Tensor asImages(Mapped[] inputs) {
    Tensor[] operands = new Tensor[inputs.length];
    Arrays.setAll(operands, i -> i == 1 ? inputs[i].value() : joined(inputs, i, 0));
    Mapped images = inputs[op.pass() == ConvolutionPass.FORWARD ? 0 : 2];
    return Stacks.split(op.call(operands), 0, count, Stacks.rowSizes(images).getFirst());
  }

  private Tensor asGroups(Mapped[] inputs) {
    int last = op.slides().size() + 1;
    // For one image, the rows' filters are just more output channels.
    boolean oneImage =
        op.pass() != ConvolutionPass.INPUT_GRADIENT && !inputs[0].hasRows() && op.groups() == 1;
    Tensor[] operands = new Tensor[inputs.length];
    Arrays.setAll(operands, i -> i == 0 && oneImage ? inputs[i].value() : joined(inputs, i, last));
    int groups = oneImage ? 1 : op.groups() * (int) count.value();
    Tensor result = new ConvolutionOp(op.name(), op.pass(), op.slides(), groups).call(operands);
    Size channels = Size.of(Size.of(result, last).tensor().floorDivide(count.value()));
    return Stacks.split(result, last, count, channels);
  }

  /** Joins an input's rows along an axis. For a vector of sizes, returns the joined sizes. */
  private Tensor joined(Mapped[] inputs, int input, int axis) {
    if (inputs[input].value().dtype().isFloating()) {
      return Stacks.join(inputs[input].stacked(count), axis);
    }
    List<Size> sizes = Stacks.entries(Stacks.sharedSizes(op.name(), inputs[input]));
    sizes.set(axis, count.times(sizes.get(axis)));
    return Sizes.vector(sizes);
  }
}
