package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.InRange;
import dev.balboa.internal.ops.indexing.NonZero;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.indexing.Scatter.Mode;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.ops.indexing.Subscript;
import dev.balboa.internal.ops.indexing.SumOfViews;
import dev.balboa.internal.ops.indexing.Take;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;

/** The TensorFlow forms of the ops that read or replace some elements. */
final class IndexingExports {
  private IndexingExports() {}

  static void addTo(ExportTable table) {
    table.add(
        DynamicSlice.class,
        (_, graph, inputs, _) -> narrow(graph, inputs[0], inputs[1], inputs[2]));
    table.add(
        Subscript.class,
        (op, graph, inputs, _) ->
            op.indices().isEmpty()
                ? inputs[0]
                : new StridedSliceNodes(op.indices()).write(graph, "StridedSlice", inputs[0]));
    table.add(
        SliceUpdate.class,
        (op, graph, inputs, result) ->
            result.shape().rank() == 0
                ? graph.reshape(inputs[1], graph.integers())
                : update(op.view(), graph, inputs));
    table.add(SumOfViews.class, IndexingExports::sumOfViews);
    table.add(
        Take.class,
        (op, graph, inputs, _) ->
            graph.gather(
                inputs[0],
                wrapped(graph, inputs[1], graph.sizeOf(inputs[0], op.axis())),
                op.axis()));
    table.add(ResolveIndices.class, IndexingExports::resolve);
    table.add(Scatter.class, IndexingExports::scatter);
    table.add(
        NonZero.class,
        (_, graph, inputs, _) ->
            graph.reshape(graph.typed("Where", inputs[0]).output(DType.INT64), graph.integers(-1)));
    table.add(InRange.class, IndexingExports::inRange);
  }

  private static Port narrow(GraphWriter graph, Port whole, Port starts, Port sizes) {
    graph.require().rankAtMost(8, whole.rank());
    return graph.slice(whole, starts, sizes);
  }

  /** Writes a copy of the first input, in which the second replaces a view. */
  private static Port update(Op view, GraphWriter graph, Port[] inputs) {
    return view instanceof Subscript subscript
        ? updateSubscript(subscript, graph, inputs)
        : updateBlock(graph, inputs);
  }

  /** A strided slice would clamp a block that sticks out, so a plain slice checks it first. */
  private static Port updateBlock(GraphWriter graph, Port[] inputs) {
    Port block = narrow(graph, inputs[0], inputs[2], inputs[3]);
    Port ends = graph.op("AddV2", inputs[2], inputs[3]);
    return graph
        .typed(
            "TensorStridedSliceUpdate",
            inputs[0],
            inputs[2],
            ends,
            graph.op("OnesLike", ends),
            inputs[1],
            block.asControl())
        .attr("Index", DType.INT64)
        .output(inputs[0].dtype());
  }

  private static Port updateSubscript(Subscript op, GraphWriter graph, Port[] inputs) {
    return new StridedSliceNodes(op.indices())
        .write(graph, "TensorStridedSliceUpdate", inputs[0], inputs[1]);
  }

  private static Port sumOfViews(SumOfViews op, GraphWriter graph, Port[] inputs, Spec result) {
    Port zeros =
        graph.fill(writeSizes(op, graph, inputs[0]), graph.like(graph.widen(inputs[0]), 0));
    Port sum = zeros;
    for (int i = 0; i < inputs.length; i++) {
      sum =
          graph.op(
              "AddV2",
              sum,
              updateSubscript(
                  op.views().get(i), graph, new Port[] {zeros, graph.widen(inputs[i])}));
    }
    return sum;
  }

  private static Port writeSizes(SumOfViews op, GraphWriter graph, Port first) {
    Port known = graph.integers(op.shape().toArray());
    if (op.shape().isFullyDefined()) {
      return known;
    }
    long[] axes = new long[op.shape().rank()];
    Arrays.setAll(axes, axis -> op.shape().size(axis) < 0 ? axis : 0);
    Port given = graph.gather(graph.shapeOf(first), graph.integers(axes), 0);
    return graph.select(graph.test("Less", known, graph.integer(0)), given, known);
  }

  private static Port resolve(ResolveIndices op, GraphWriter graph, Port[] inputs, Spec result) {
    Port positions =
        op.wraps() ? wrapped(graph, inputs[0], inputs[1]) : graph.cast(inputs[0], DType.INT64);
    Port inside =
        graph.logical(
            "LogicalAnd",
            graph.test("GreaterEqual", positions, graph.integer(0)),
            graph.test("Less", positions, inputs[1]));
    return graph.check().all(inside, "an index is out of range for " + op.target(), positions);
  }

  /** Writes the wrap that TensorFlow lacks. An index out of range stays so, and fails there. */
  private static Port wrapped(GraphWriter graph, Port indices, Port size) {
    Port given = graph.cast(indices, DType.INT64);
    if (indices.dtype().isUnsigned()) {
      return given;
    }
    return graph.select(
        graph.test("Less", given, graph.integer(0)), graph.op("AddV2", given, size), given);
  }

  private static Port scatter(Scatter op, GraphWriter graph, Port[] inputs, Spec result) {
    Port positions = wrapped(graph, inputs[1], graph.sizeOf(inputs[0], 0));
    if (op.mode() == Mode.MUL) {
      return scatterMul(graph, inputs[0], positions, inputs[2]);
    }
    Port column = graph.reshape(positions, graph.integers(-1, 1));
    Port base = graph.widenForSum(inputs[0], op.mode() == Mode.ADD ? inputs[1].shape().size(0) : 1);
    Port rows = graph.cast(inputs[2], base.dtype());
    if (result.shape().numElements() <= 0) {
      // TensorFlow refuses any index into an empty tensor, even for rows without elements.
      Port isEmpty = graph.isEmpty(base);
      column = noRowsIf(graph, isEmpty, column, 2);
      rows = noRowsIf(graph, isEmpty, rows, result.shape().rank());
    }
    Port combined = tensorScatter(graph, op.mode(), base, column, rows);
    if (!base.dtype().isFloating() || op.mode() == Mode.SET || op.mode() == Mode.ADD) {
      return combined;
    }
    // Its minimum and maximum may skip NaN.
    Port nans =
        tensorScatter(graph, Mode.ADD, nanFlags(graph, base), column, nanFlags(graph, rows));
    return graph.select(graph.cast(nans, DType.BOOL), graph.like(base, Double.NaN), combined);
  }

  private static Port tensorScatter(
      GraphWriter graph, Mode mode, Port base, Port column, Port rows) {
    String name =
        switch (mode) {
          case SET -> "TensorScatterUpdate";
          case ADD -> "TensorScatterAdd";
          case MIN -> "TensorScatterMin";
          case MAX -> "TensorScatterMax";
          case MUL -> throw new AssertionError("TensorFlow has no scatter that multiplies.");
        };
    return graph.typed(name, base, column, rows).attr("Tindices", DType.INT64).output(base.dtype());
  }

  private static Port nanFlags(GraphWriter graph, Port x) {
    return graph.cast(graph.test("IsNan", x), DType.INT32);
  }

  private static Port noRowsIf(GraphWriter graph, Port condition, Port x, int rank) {
    long[] none = new long[rank];
    Arrays.fill(none, 1, rank, -1);
    Port sizes = graph.select(condition, graph.integers(none), graph.integer(-1));
    return graph.slice(x, graph.integers(new long[rank]), sizes);
  }

  /** TensorFlow has no such scatter, but has products by segment. Those skip negative ids. */
  private static Port scatterMul(GraphWriter graph, Port whole, Port positions, Port rows) {
    Port inside = graph.test("GreaterEqual", positions, graph.integer(0));
    Port count = graph.sizeOf(whole, 0);
    Port base = graph.widenSigned(whole);
    Port products =
        graph
            .typed(
                "UnsortedSegmentProd",
                graph.widenSigned(rows),
                graph.select(inside, positions, count),
                count)
            .attr("Tindices", DType.INT64)
            .attr("Tnumsegments", DType.INT64)
            .output(base.dtype());
    return graph.op("Mul", base, products);
  }

  /** TensorFlow's gather fails on the CPU at a position out of range. */
  private static Port inRange(InRange op, GraphWriter graph, Port[] inputs, Spec result) {
    return graph.gather(graph.range(inputs[1]), inputs[0], 0);
  }
}
