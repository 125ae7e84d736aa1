package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.ops.array.BitCast;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.ShapeOf;
import dev.balboa.internal.ops.random.RandomDraw;
import dev.balboa.internal.tensor.Spec;

/** The TensorFlow forms of the ops that make, reshape, join and pad tensors. */
final class ArrayExports {
  private ArrayExports() {}

  static void addTo(ExportTable table) {
    table.add(Reshape.class, (_, graph, inputs, _) -> graph.reshape(inputs[0], inputs[1]));
    table.add(Broadcast.class, ArrayExports::broadcast);
    table.add(
        Permute.class,
        (op, graph, inputs, _) ->
            graph.transpose(
                inputs[0], op.order().stream().mapToLong(Integer::longValue).toArray()));
    table.add(
        Concat.class,
        (op, graph, inputs, _) -> inputs.length == 1 ? inputs[0] : graph.concat(op.axis(), inputs));
    table.add(Pad.class, ArrayExports::pad);
    table.add(ShapeOf.class, (_, graph, inputs, _) -> graph.shapeOf(inputs[0]));
    table.add(
        Iota.class,
        (_, graph, inputs, _) -> graph.range(graph.op("Maximum", inputs[0], graph.integer(0))));
    table.add(
        BitCast.class,
        (op, graph, inputs, _) ->
            graph.typed("Bitcast", inputs[0]).attr("type", op.target()).output(op.target()));
    table.add(RandomDraw.class, ArrayExports::draw);
  }

  private static Port broadcast(Broadcast op, GraphWriter graph, Port[] inputs, Spec result) {
    if (inputs[0].rank() == 0) {
      return graph.fill(inputs[1], inputs[0]);
    }
    graph.require().broadcastable(result.shape(), inputs[0].shape());
    return graph.typed("BroadcastTo", inputs).attr("Tidx", DType.INT64).output(result.dtype());
  }

  private static Port pad(Pad op, GraphWriter graph, Port[] inputs, Spec result) {
    graph.require().rankAtMost(6, inputs[0].rank());
    Port after = graph.op("Sub", graph.op("Sub", inputs[2], inputs[1]), graph.shapeOf(inputs[0]));
    Port widths = graph.pack(1, inputs[1], after);
    return graph
        .typed("PadV2", inputs[0], widths, inputs[3])
        .attr("Tpaddings", DType.INT64)
        .output(result.dtype());
  }

  private static Port draw(RandomDraw op, GraphWriter graph, Port[] inputs, Spec result) {
    Port key = graph.cast(graph.gather(inputs[0], graph.integers(0), 0), DType.UINT64);
    Port halves =
        inputs[0].shape().equals(Shape.vector(3))
            ? graph.gather(inputs[0], graph.integers(2, 1), 0)
            : graph.op("Mul", inputs[0], graph.integers(0, 1));
    Port counter = graph.cast(halves, DType.UINT64);
    int philox = 1;
    String name =
        switch (op.kind()) {
          case BITS -> "StatelessRandomUniformFullIntV2";
          case UNIFORM -> "StatelessRandomUniformV2";
          case NORMAL -> "StatelessRandomNormalV2";
          case TRUNCATED_NORMAL -> "StatelessTruncatedNormalV2";
        };
    return graph
        .node(name, inputs[1], key, counter, graph.int32(philox))
        .attr("dtype", op.type())
        .attr("Tshape", DType.INT64)
        .output(op.type());
  }
}
