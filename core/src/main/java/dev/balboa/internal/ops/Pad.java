package dev.balboa.internal.ops;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.batching.Stacks;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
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
 * Sets a tensor into a larger one that is otherwise constant. Its inputs are the tensor, the int64
 * vectors of its start and of the result's sizes, and a scalar that is not differentiated.
 */
public record Pad() implements SimpleOp {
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
    Dense block = (Dense) Narrow.apply(result, inputs[1], x.shapeTensor());
    int size = spec.dtype().byteSize();
    try (Workspace work = new Workspace()) {
      Operand whole = work.target(result);
      Copies.fill(size, spec.shape().toArray(), whole, inputs[3].bitsAt(0));
      Operand inside = new Operand(whole.address() + block.offset(), whole.strides());
      Copies.copy(size, x.shape().toArray(), inside, work.operand(x));
    }
    return result;
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return Narrow.apply(upstream, inputs[1], inputs[0].shapeTensor());
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor sizes = Stacks.sharedSizes(name(), inputs[2]);
    if (inputs[1].hasRows() || inputs[3].hasRows()) {
      return Stacks.composed(count, inputs, Pad::byOverwriting);
    }
    Tensor starts = Stacks.prepend(Size.of(0), inputs[1].value());
    return Mapped.rows(
        into(inputs[0].value(), starts, Stacks.prepend(count, sizes), inputs[3].value()));
  }

  private static Tensor byOverwriting(List<Tensor> inputs) {
    Tensor x = inputs.getFirst();
    Tensor constant = Broadcast.to(Balboa.stopGradient(inputs.get(3)), inputs.get(2));
    return new Overwrite(new Narrow()).call(constant, x, inputs.get(1), x.shapeTensor());
  }

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    graph.require().rankAtMost(6, inputs[0].rank());
    Port after = graph.op("Sub", graph.op("Sub", inputs[2], inputs[1]), graph.shapeOf(inputs[0]));
    Port widths = graph.pack(1, inputs[1], after);
    return graph
        .typed("PadV2", inputs[0], widths, inputs[3])
        .attr("Tpaddings", DType.INT64)
        .output(result.dtype());
  }
}
