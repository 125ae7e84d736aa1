package dev.balboa.onnx.export;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.InRange;
import dev.balboa.internal.ops.indexing.NonZero;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.ops.indexing.Subscript;
import dev.balboa.internal.ops.indexing.SumOfViews;
import dev.balboa.internal.ops.indexing.Take;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.index.At;
import dev.balboa.internal.tensor.index.Range;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** The ONNX forms of the ops that read or replace some elements. */
final class IndexingForms {
  private IndexingForms() {}

  static void addTo(FormTable table) {
    table.add(Subscript.class, (op, graph, in, _) -> subscript(graph, in[0], op.indices()));
    table.add(
        DynamicSlice.class,
        (_, graph, in, _) ->
            in[0].rank() == 0
                ? in[0]
                : graph.op("Slice", in[0], in[1], graph.calls(x -> x[0].add(x[1]), in[1], in[2])));
    table.add(
        Take.class,
        (op, graph, in, _) ->
            graph.op(
                "Gather",
                Map.of("axis", (long) op.axis()),
                in[0],
                in[1].dtype() == INT32 ? in[1] : graph.cast(in[1], INT64)));
    table.add(
        ResolveIndices.class,
        (op, graph, in, _) -> op.wraps() ? graph.calls(x -> wrapped(x[0], x[1]), in) : in[0]);
    table.add(InRange.class, (_, _, in, _) -> in[0]);
    table.add(
        NonZero.class,
        (_, graph, in, _) ->
            graph.reshape(graph.typed(INT64, "NonZero", Map.of(), in), graph.integers(-1)));
    table.add(Scatter.class, (op, graph, in, _) -> scatter(op, graph, in));
    table.add(SliceUpdate.class, (op, graph, in, _) -> update(graph, op.view(), "none", in));
    table.add(SumOfViews.class, IndexingForms::sumOfViews);
  }

  private static Tensor wrapped(Tensor indices, Tensor size) {
    Tensor wide = indices.cast(INT64);
    return where(wide.lt(0), wide.add(size), wide);
  }

  private static Wire subscript(NodeWriter graph, Wire x, List<Index> indices) {
    Wire result =
        ranges(
            graph,
            x,
            indices.stream()
                .filter(index -> index instanceof Range || index instanceof At)
                .toList());
    int axis = 0;
    for (Index index : indices) {
      if (index instanceof At(long position)) {
        result =
            graph.op(
                "Gather", Map.of("axis", (long) axis), result, graph.constant(tensor(position)));
      } else if (index instanceof Range) {
        axis++;
      } else {
        result = graph.op("Unsqueeze", result, graph.integers(axis++));
      }
    }
    return result;
  }

  /** Takes the ranges among an index for each axis. */
  private static Wire ranges(NodeWriter graph, Wire x, List<Index> indices) {
    int[] axes =
        IntStream.range(0, indices.size())
            .filter(axis -> indices.get(axis) instanceof Range range && !range.equals(Index.all()))
            .toArray();
    if (axes.length == 0) {
      return x;
    }
    long[][] bounds = new long[4][axes.length];
    for (int i = 0; i < axes.length; i++) {
      Range range = (Range) indices.get(axes[i]);
      long size = x.shape().size(axes[i]);
      boolean isEmpty = size >= 0 && range.count(size) == 0;
      if (range.step() < 0 && size < 0 && Objects.requireNonNullElse(range.start(), 0L) < -1) {
        throw graph.refuse("a backward slice from before the end needs its axis's size");
      }
      bounds[0][i] =
          isEmpty ? 0 : Objects.requireNonNullElse(range.start(), range.step() > 0 ? 0L : -1L);
      bounds[1][i] =
          isEmpty
              ? 0
              : Objects.requireNonNullElse(
                  range.stop(), range.step() > 0 ? Long.MAX_VALUE : Long.MIN_VALUE);
      bounds[2][i] = axes[i];
      bounds[3][i] = range.step();
    }
    return graph.op(
        "Slice",
        x,
        graph.integers(bounds[0]),
        graph.integers(bounds[1]),
        graph.integers(bounds[2]),
        graph.integers(bounds[3]));
  }

  private static Wire scatter(Scatter op, NodeWriter graph, Wire[] in) {
    Wire rows = in[2];
    boolean sets = op.mode() == Scatter.Mode.SET;
    Tensor known = in[1].constant();
    if (sets
        && in[1].shape().size(0) != 1
        && (known == null
            || known.lt(0).any().getBoolean()
            || known.uniqueValues().size(0) < known.size(0))) {
      // ONNX leaves the order open, so each index that repeats is given the last of its rows.
      rows =
          graph.calls(
              x -> {
                Tensor last =
                    new Scatter(op.name(), Scatter.Mode.MAX)
                        .call(
                            zeros(INT64, Sizes.vector(List.of(Size.of(x[0], 0)))),
                            x[1],
                            Iota.of(Size.of(x[1], 0)));
                return x[2].take(last.take(x[1]), 0);
              },
              in);
    }
    Wire indices = graph.op("Unsqueeze", graph.cast(in[1], INT64), graph.integers(1));
    return graph.op(
        "ScatterND",
        Map.of("reduction", sets ? "none" : op.mode().name().toLowerCase(Locale.ROOT)),
        graph.widen(in[0]),
        indices,
        graph.widen(rows));
  }

  /**
   * The inputs are the whole, the values, and any that the view takes. The view of the positions
   * says where they go.
   */
  private static Wire update(NodeWriter graph, Op view, String reduction, Wire... in) {
    Wire positions =
        graph.calls(
            x -> {
              Tensor[] operands = Arrays.copyOfRange(x, 1, x.length);
              operands[0] = Reshape.to(Iota.of(Sizes.product(Sizes.of(x[0]))), Sizes.of(x[0]));
              return Dispatch.callAll(view, operands)[0].flatten();
            },
            in);
    Wire flat =
        graph.op(
            "ScatterElements",
            Map.of("reduction", reduction),
            graph.reshape(graph.widen(in[0]), graph.integers(-1)),
            positions,
            graph.reshape(graph.widen(in[1]), graph.integers(-1)));
    return graph.reshape(flat, graph.shapeOf(in[0])).withShape(in[0].shape());
  }

  private static Wire sumOfViews(SumOfViews op, NodeWriter graph, Wire[] in, Spec result) {
    Wire sizes =
        graph.calls(
            x ->
                Sizes.vector(
                    IntStream.range(0, op.shape().rank())
                        .mapToObj(axis ->
                            op.shape().size(axis) < 0
                                ? Size.of(x[0], axis)
                                : Size.of(op.shape().size(axis)))
                        .toList()),
            in[0]);
    Wire sum = graph.op("Expand", graph.like(in[0], 0), sizes).withShape(result.shape());
    for (int i = 0; i < in.length; i++) {
      sum = update(graph, op.views().get(i), "add", sum, in[i]);
    }
    return sum;
  }
}
