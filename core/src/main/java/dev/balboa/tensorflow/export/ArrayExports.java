package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.UINT16;
import static dev.balboa.DType.UINT64;

import dev.balboa.Balboa;
import dev.balboa.PadMode;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.BitCast;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.ShapeOf;
import dev.balboa.internal.ops.functions.OneHot;
import dev.balboa.internal.ops.functions.PadWithElements;
import dev.balboa.internal.ops.functions.Split;
import dev.balboa.internal.ops.functions.Tile;
import dev.balboa.internal.ops.random.RandomDraw;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The TensorFlow forms of the ops that make, reshape, join and pad tensors. */
final class ArrayExports {
  /** TensorFlow's kernels for padding stop at this rank, and those that mirror at one less. */
  private static final int MOST_PADDED_AXES = 6;

  private ArrayExports() {}

  static void addTo(ExportTable table) {
    table.add(Reshape.class, ArrayExports::reshape);
    table.add(Broadcast.class, ArrayExports::broadcast);
    table.add(Tile.class, (op, graph, inputs, _) -> tile(graph, inputs[0], op.times()));
    table.add(
        Permute.class,
        (op, graph, inputs, _) ->
            graph.transpose(
                inputs[0], op.order().stream().mapToLong(Integer::longValue).toArray()));
    table.add(Concat.class, ArrayExports::concat);
    table.addAll(
        Split.class, (op, graph, inputs, _) -> graph.split(inputs[0], op.parts(), op.axis()));
    table.add(Pad.class, ArrayExports::pad);
    table.add(PadWithElements.class, ArrayExports::padWithElements);
    table.add(ShapeOf.class, (_, graph, inputs, _) -> graph.sizes().shapeOf(inputs[0]));
    table.add(
        Iota.class,
        (_, graph, inputs, _) ->
            graph.range(graph.sizes().atLeastZero(graph.sizes().indices(inputs[0]))));
    table.add(OneHot.class, ArrayExports::oneHot);
    table.add(
        BitCast.class,
        (op, graph, inputs, _) ->
            graph.typed("Bitcast", inputs[0]).attr("type", op.target()).output(op.target()));
    table.add(RandomDraw.class, ArrayExports::draw);
  }

  private static Port reshape(Reshape op, GraphWriter graph, Port[] inputs, Spec result) {
    Port x = inputs[0];
    List<Port> sizes = graph.sizes().entries(inputs[1], result.shape());
    if (areSizesOf(graph, sizes, x, -1)) {
      return x;
    }
    for (int axis = 0; axis < sizes.size(); axis++) {
      if (result.shape().size(axis) == 1 && areSizesOf(graph, without(sizes, axis), x, -1)) {
        return graph.expandDims(x, axis);
      }
    }
    if (sizes.stream().filter(size -> size.number().orElse(-1) < 0).count() < 2) {
      return graph.sizes().reshape(x, sizes);
    }
    for (int axis = 0; axis < x.rank(); axis++) {
      if (x.shape().size(axis) == 1 && areSizesOf(graph, sizes, x, axis)) {
        return graph.squeeze(x, axis);
      }
    }
    return graph.reshape(x, graph.sizes().narrow(inputs[1]));
  }

  /** Returns whether some sizes are a value's own, but for an axis that is skipped, or -1. */
  private static boolean areSizesOf(GraphWriter graph, List<Port> sizes, Port x, int skipped) {
    int[] axes = IntStream.range(0, x.rank()).filter(axis -> axis != skipped).toArray();
    return axes.length == sizes.size()
        && IntStream.range(0, axes.length)
            .allMatch(i -> graph.sizes().isSizeOf(sizes.get(i), x, axes[i]));
  }

  private static List<Port> without(List<Port> sizes, int axis) {
    List<Port> rest = new ArrayList<>(sizes);
    rest.remove(axis);
    return rest;
  }

  private static Port broadcast(Broadcast op, GraphWriter graph, Port[] inputs, Spec result) {
    Port x = inputs[0];
    Port sizes = graph.sizes().narrow(inputs[1]);
    if (x.rank() == 0) {
      return graph.fill(sizes, x);
    }
    graph.require().broadcastable(result.shape(), x.shape());
    // Where only known axes grow, a tile needs none of the unknown sizes.
    List<Port> entries = graph.sizes().entries(inputs[1], result.shape());
    List<Long> times = new ArrayList<>();
    for (int axis = 0; axis < x.rank() && x.rank() == entries.size(); axis++) {
      if (graph.sizes().isSizeOf(entries.get(axis), x, axis)) {
        times.add(1L);
      } else if (x.shape().size(axis) == 1 && result.shape().size(axis) >= 0) {
        times.add(result.shape().size(axis));
      }
    }
    return times.size() == x.rank()
        ? tile(graph, x, times)
        : graph.typed("BroadcastTo", x, sizes).attr("Tidx", INT32).output(result.dtype());
  }

  private static Port tile(GraphWriter graph, Port x, List<Long> times) {
    if (times.stream().allMatch(count -> count == 1)) {
      return x;
    }
    Port values = x.dtype() == UINT16 ? graph.widen(x) : x;
    return graph
        .typed("Tile", values, graph.int32s(times.stream().mapToLong(Long::longValue).toArray()))
        .attr("Tmultiples", INT32)
        .output(values.dtype());
  }

  /** A stack arrives as parts that each have a new axis. */
  private static Port concat(Concat op, GraphWriter graph, Port[] inputs, Spec result) {
    List<Port> slices = new ArrayList<>();
    for (Port part : inputs) {
      Tensor value = part.constant();
      if (part.isFrom("ExpandDims") && part.input(1).number().orElseThrow() == op.axis()) {
        slices.add(part.input(0));
      } else if (value != null && value.rank() == 1 && value.size(0) == 1) {
        slices.add(graph.constant(value.squeeze(0)));
      }
    }
    if (slices.size() == inputs.length) {
      return graph.pack(op.axis(), slices.toArray(Port[]::new));
    }
    return inputs.length == 1 ? inputs[0] : graph.concat(op.axis(), inputs);
  }

  private static Port pad(Pad op, GraphWriter graph, Port[] inputs, Spec result) {
    Port x = inputs[0];
    if (x.rank() == 0) {
      return x;
    }
    graph.require().rankAtMost(MOST_PADDED_AXES, x.rank());
    SizeNodes sizes = graph.sizes();
    List<Port> before = sizes.entries(inputs[1]);
    List<Port> after = sizes.entries(inputs[2], result.shape());
    for (int axis = 0; axis < x.rank(); axis++) {
      Port added = sizes.minus(after.get(axis), sizes.sizeOf(x, axis));
      after.set(axis, sizes.minus(added, before.get(axis)));
    }
    Port widths = sizes.widths(before, after);
    return inputs[3].isZero()
        ? graph.pad(x, widths)
        : graph.typed("PadV2", x, widths, inputs[3]).attr("Tpaddings", INT32).output(x.dtype());
  }

  private static Port padWithElements(
      PadWithElements op, GraphWriter graph, Port[] inputs, Spec result) {
    if (!mirrorsOnce(op, inputs[0].shape())) {
      return graph.expanded(op, inputs);
    }
    Port x = graph.widenSigned(inputs[0]);
    Port before =
        graph.int32s(op.widths().stream().mapToLong(PadWithElements.Widths::before).toArray());
    Port after =
        graph.int32s(op.widths().stream().mapToLong(PadWithElements.Widths::after).toArray());
    return graph
        .typed("MirrorPad", x, graph.pack(1, before, after))
        .attr("Tpaddings", INT32)
        .attr("mode", op.mode().name())
        .output(x.dtype());
  }

  /**
   * Returns whether the padding is sure to be one mirror image, which is all that TensorFlow has.
   */
  private static boolean mirrorsOnce(PadWithElements op, Shape shape) {
    boolean fits =
        (op.mode() == PadMode.REFLECT || op.mode() == PadMode.SYMMETRIC)
            && shape.rank() > 0
            && shape.rank() < MOST_PADDED_AXES;
    for (int axis = 0; fits && axis < shape.rank(); axis++) {
      long wider = Math.max(op.widths().get(axis).before(), op.widths().get(axis).after());
      fits = wider < shape.size(axis) || (wider == 0 && shape.size(axis) < 0);
    }
    return fits;
  }

  private static Port oneHot(OneHot op, GraphWriter graph, Port[] inputs, Spec result) {
    Port labels = graph.sizes().indices(inputs[0]);
    Port one = graph.constant(Balboa.tensor(1f));
    return graph
        .node("OneHot", labels, graph.int32(op.depth()), one, graph.like(one, 0))
        .attr("T", FLOAT32)
        .attr("TI", labels.dtype())
        .attr("axis", -1)
        .output(FLOAT32);
  }

  private static Port draw(RandomDraw op, GraphWriter graph, Port[] inputs, Spec result) {
    Port key = graph.cast(graph.gather(inputs[0], graph.int32s(0), 0), UINT64);
    Port halves =
        inputs[0].shape().equals(Shape.vector(3))
            ? graph.gather(inputs[0], graph.int32s(2, 1), 0)
            : graph.op("Mul", inputs[0], graph.constant(Sizes.vector(0, 1)));
    Port counter = graph.cast(halves, UINT64);
    int philox = 1;
    String name =
        switch (op.kind()) {
          case BITS -> "StatelessRandomUniformFullIntV2";
          case UNIFORM -> "StatelessRandomUniformV2";
          case NORMAL -> "StatelessRandomNormalV2";
          case TRUNCATED_NORMAL -> "StatelessTruncatedNormalV2";
        };
    return graph
        .node(name, graph.sizes().narrow(inputs[1]), key, counter, graph.int32(philox))
        .attr("dtype", op.type())
        .attr("Tshape", INT32)
        .output(op.type());
  }
}
