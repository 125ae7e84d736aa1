package dev.balboa.onnx.export;

import dev.balboa.Balboa;
import dev.balboa.PadMode;
import dev.balboa.Shape;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.ShapeOf;
import dev.balboa.internal.ops.functions.PadWithElements;
import dev.balboa.internal.ops.functions.Split;
import dev.balboa.internal.ops.functions.Tile;
import dev.balboa.internal.tensor.Spec;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The ONNX forms of the ops that make, reshape, join and pad tensors. */
final class ArrayForms {
  private ArrayForms() {}

  static void addTo(FormTable table) {
    table.add(
        Reshape.class, (_, graph, in, result) -> reshape(graph, in[0], in[1], result.shape()));
    table.add(Broadcast.class, (_, graph, in, _) -> graph.op("Expand", in[0], in[1]));
    table.add(
        Tile.class,
        (op, graph, in, _) ->
            graph.op(
                "Tile",
                in[0],
                graph.integers(op.times().stream().mapToLong(Long::longValue).toArray())));
    table.add(
        Permute.class,
        (op, graph, in, _) ->
            graph.transpose(in[0], op.order().stream().mapToLong(Integer::longValue).toArray()));
    table.add(Concat.class, (op, graph, in, result) -> concat(op, graph, in, result));
    table.addAll(
        Split.class,
        (op, graph, in, _) ->
            graph.node(
                "Split",
                Map.of("axis", (long) op.axis(), "num_outputs", (long) op.parts()),
                List.of(in),
                Collections.nCopies(op.parts(), in[0].dtype())));
    table.add(Pad.class, (_, graph, in, _) -> pad(graph, in));
    table.add(PadWithElements.class, (op, graph, in, _) -> padWithElements(op, graph, in[0]));
    table.add(ShapeOf.class, (_, graph, in, _) -> graph.shapeOf(in[0]));
    table.add(
        Iota.class,
        (_, graph, in, _) -> graph.op("Range", graph.like(in[0], 0), in[0], graph.like(in[0], 1)));
  }

  /** One unknown size is left to the runtime, so that no node works it out. */
  private static Wire reshape(NodeWriter graph, Wire x, Wire sizes, Shape result) {
    long[] known = result.toArray();
    boolean isDecided =
        result.isFullyDefined() || (LongStream.of(known).filter(size -> size <= 0).count() == 1);
    return graph.reshape(x, isDecided ? graph.integers(known) : sizes);
  }

  private static Wire concat(Concat op, NodeWriter graph, Wire[] parts, Spec result) {
    if (op.axis() == parts[0].rank() - 1 && Stream.of(parts).allMatch(ChannelsFirst::isMovedBack)) {
      Wire[] images =
          Stream.of(parts).map(part -> ChannelsFirst.from(graph, part)).toArray(Wire[]::new);
      return ChannelsFirst.back(
          graph, graph.op("Concat", Map.of("axis", 1L), images), result.shape());
    }
    return graph.op("Concat", Map.of("axis", (long) op.axis()), parts);
  }

  private static Wire pad(NodeWriter graph, Wire[] in) {
    if (in[0].rank() == 0) {
      return in[0];
    }
    Wire widths =
        graph.calls(
            x -> Balboa.concat(List.of(x[1], x[2].sub(x[0]).sub(x[1])), 0),
            graph.shapeOf(in[0]),
            in[1],
            in[2]);
    return graph.op("Pad", graph.widenSigned(in[0]), widths, graph.widenSigned(in[3]));
  }

  /** Runtimes mirror only once, and none repeats the edge while it does. */
  private static Wire padWithElements(PadWithElements op, NodeWriter graph, Wire x) {
    long[] widths =
        LongStream.concat(
                op.widths().stream().mapToLong(PadWithElements.Widths::before),
                op.widths().stream().mapToLong(PadWithElements.Widths::after))
            .toArray();
    boolean fits =
        IntStream.range(0, widths.length)
            .allMatch(i -> widths[i] == 0 || widths[i] < x.shape().size(i % x.rank()));
    return fits && x.rank() > 0 && (op.mode() == PadMode.EDGE || op.mode() == PadMode.REFLECT)
        ? graph.op(
            "Pad",
            Map.of("mode", op.mode().name().toLowerCase(Locale.ROOT)),
            graph.widenSigned(x),
            graph.integers(widths))
        : graph.calls(op::expand, x);
  }
}
