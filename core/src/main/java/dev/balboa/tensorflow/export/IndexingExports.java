package dev.balboa.tensorflow.export;

import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.InRange;
import dev.balboa.internal.ops.indexing.NonZero;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.ops.indexing.Subscript;
import dev.balboa.internal.ops.indexing.SumOfViews;
import dev.balboa.internal.ops.indexing.Take;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.index.At;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The TensorFlow forms of the ops that read or replace some elements. */
final class IndexingExports {
  private IndexingExports() {}

  static void addTo(ExportTable table) {
    table.add(DynamicSlice.class, IndexingExports::block);
    table.add(Subscript.class, IndexingExports::subscript);
    table.add(
        SliceUpdate.class,
        (op, graph, inputs, result) ->
            result.shape().rank() == 0
                ? graph.reshape(inputs[1], graph.int32s())
                : update(op.view(), graph, inputs));
    table.add(SumOfViews.class, IndexingExports::sumOfViews);
    table.add(
        Take.class,
        (op, graph, inputs, _) ->
            graph.gather(
                inputs[0],
                wrapped(graph, inputs[1], graph.sizes().sizeOf(inputs[0], op.axis())),
                op.axis()));
    table.add(
        ResolveIndices.class,
        (op, graph, inputs, _) ->
            op.wraps() ? wrapped(graph, inputs[0], inputs[1]) : unwrapped(graph, inputs[0]));
    table.add(InRange.class, (_, graph, inputs, _) -> unwrapped(graph, inputs[0]));
    table.add(Scatter.class, (op, graph, inputs, _) -> ScatterNodes.write(op, graph, inputs));
    table.add(
        NonZero.class,
        (_, graph, inputs, _) ->
            graph.reshape(graph.typed("Where", inputs[0]).output(INT64), graph.int32s(-1)));
  }

  /** Writes the wrap that TensorFlow lacks. An index out of range stays so, and fails there. */
  static Port wrapped(GraphWriter graph, Port indices, Port size) {
    Port given = graph.sizes().indices(indices);
    if (indices.dtype().isUnsigned()
        || indices.has(Trait.NOT_NEGATIVE)
        || given.has(Trait.NOT_NEGATIVE)) {
      return given.with(Trait.NOT_NEGATIVE);
    }
    Port length = graph.cast(graph.sizes().narrow(size), given.dtype());
    Tensor known = given.constant();
    if (known != null && length.number().isPresent()) {
      return graph.constant(
          Balboa.where(known.lt(0), known.add(length.number().orElseThrow()), known));
    }
    Port isNegative = graph.test("Less", given, graph.like(given, 0));
    return graph
        .select(isNegative, graph.op("AddV2", given, length), given)
        .with(Trait.NOT_NEGATIVE);
  }

  /** Valid labels and ids are not negative, and the others are the runtime's to refuse. */
  private static Port unwrapped(GraphWriter graph, Port indices) {
    return graph.sizes().indices(indices).with(Trait.NOT_NEGATIVE);
  }

  private static Port block(DynamicSlice op, GraphWriter graph, Port[] inputs, Spec result) {
    Port whole = inputs[0];
    graph.require().rankAtMost(StridedSliceNodes.MOST_AXES, whole.rank());
    List<Port> sizes = graph.sizes().entries(inputs[2], result.shape());
    for (int axis = 0; axis < sizes.size(); axis++) {
      if (whole.shape().size(axis) < 0 && graph.sizes().isSizeOf(sizes.get(axis), whole, axis)) {
        sizes.set(axis, graph.int32(-1));
      }
    }
    return graph.slice(whole, graph.sizes().narrow(inputs[1]), graph.sizes().vector(sizes));
  }

  private static Port subscript(Subscript op, GraphWriter graph, Port[] inputs, Spec result) {
    if (op.indices().stream().allMatch(Index.all()::equals)) {
      return inputs[0];
    }
    boolean isShape = inputs[0].isFrom("Cast") && inputs[0].input(0).isFrom("Shape");
    Port x = isShape && inputs[0].dtype() == INT64 ? inputs[0].input(0) : inputs[0];
    if (x.isFrom("Shape")
        && op.indices().size() == 1
        && op.indices().getFirst() instanceof At(long at)) {
      return graph.sizes().entry(x, (int) Math.floorMod(at, inputs[0].shape().size(0)));
    }
    return new StridedSliceNodes(op.indices()).write(graph, "StridedSlice", x);
  }

  /** Writes a copy of the first input, in which the second replaces a view. */
  private static Port update(Op view, GraphWriter graph, Port[] inputs) {
    return view instanceof Subscript subscript
        ? updateSubscript(subscript, graph, inputs[0], inputs[1])
        : updateBlock(graph, inputs);
  }

  private static Port updateBlock(GraphWriter graph, Port[] inputs) {
    graph.require().rankAtMost(StridedSliceNodes.MOST_AXES, inputs[0].rank());
    Port starts = graph.sizes().narrow(inputs[2]);
    Port ends = graph.op("AddV2", starts, graph.sizes().narrow(inputs[3]));
    Port steps = graph.constant(Balboa.ones(INT32, inputs[0].rank()));
    return graph
        .typed("TensorStridedSliceUpdate", inputs[0], starts, ends, steps, inputs[1])
        .attr("Index", INT32)
        .output(inputs[0].dtype());
  }

  private static Port updateSubscript(Subscript op, GraphWriter graph, Port whole, Port values) {
    return new StridedSliceNodes(op.indices())
        .write(graph, "TensorStridedSliceUpdate", whole, values);
  }

  private static Port sumOfViews(SumOfViews op, GraphWriter graph, Port[] inputs, Spec result) {
    List<Port> sizes = new ArrayList<>();
    for (long size : op.shape().toArray()) {
      sizes.add(size >= 0 ? graph.int32(size) : graph.sizes().sizeOf(inputs[0], sizes.size()));
    }
    Port zeros = graph.fill(graph.sizes().vector(sizes), graph.like(graph.widen(inputs[0]), 0));
    Port[] parts = new Port[inputs.length];
    Arrays.setAll(
        parts, i -> updateSubscript(op.views().get(i), graph, zeros, graph.widen(inputs[i])));
    return Arrays.stream(parts).reduce((a, b) -> graph.op("AddV2", a, b)).orElseThrow();
  }
}
