package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;

import dev.balboa.internal.ops.indexing.Scatter;
import java.util.Arrays;
import java.util.List;

/** The TensorFlow form of a {@link Scatter}. */
final class ScatterNodes {
  private ScatterNodes() {}

  static Port write(Scatter op, GraphWriter graph, Port[] inputs) {
    Port count = graph.sizes().sizeOf(inputs[0], 0);
    Port positions = IndexingExports.wrapped(graph, inputs[1], count).withShape(inputs[1].shape());
    Port whole = graph.widen(inputs[0]);
    Port rows = graph.widen(inputs[2]);
    return switch (op.mode()) {
      case SET -> scatter(graph, "TensorScatterUpdate", whole, positions, rows);
      case MIN -> scatter(graph, "TensorScatterMin", whole, positions, rows);
      case MAX -> scatter(graph, "TensorScatterMax", whole, positions, rows);
      case ADD -> add(graph, inputs[0].isZero(), whole, positions, rows);
      // TensorFlow has no such scatter, but has products by segment.
      case MUL ->
          graph.op(
              "Mul",
              graph.widenSigned(whole),
              bySegment(graph, "UnsortedSegmentProd", rows, positions, count));
    };
  }

  private static Port add(
      GraphWriter graph, boolean toZeros, Port whole, Port positions, Port rows) {
    long terms = positions.shape().size(0);
    long segments = whole.shape().size(0);
    // The sums of the blocks must take no more memory than the rows themselves.
    boolean inBlocks =
        rows.dtype() == FLOAT32
            && terms > SumNodes.LONGEST_CHAIN
            && segments > 0
            && segments <= SumNodes.LONGEST_CHAIN;
    if (!toZeros && !inBlocks) {
      return scatter(graph, "TensorScatterAdd", whole, positions, rows);
    }
    Port sums =
        inBlocks
            ? sumInBlocks(graph, whole, positions, rows)
            : bySegment(
                graph, "UnsortedSegmentSum", rows, positions, graph.sizes().sizeOf(whole, 0));
    return toZeros ? sums : graph.arithmetic().add(whole, sums);
  }

  /** Gives each block of rows segments of its own, and then adds the blocks up. */
  private static Port sumInBlocks(GraphWriter graph, Port whole, Port positions, Port rows) {
    long terms = positions.shape().size(0);
    long segments = whole.shape().size(0);
    long blocks = Math.ceilDiv(terms, SumNodes.LONGEST_CHAIN);
    Port numbers = graph.range(graph.like(positions, (double) terms));
    Port firsts =
        graph.op("Mul", graph.op("FloorDiv", numbers, SumNodes.LONGEST_CHAIN), (double) segments);
    Port ids = graph.op("AddV2", positions, firsts);
    Port parts = bySegment(graph, "UnsortedSegmentSum", rows, ids, graph.int32(blocks * segments));
    List<Port> sizes = graph.sizes().of(whole);
    sizes.addFirst(graph.int32(blocks));
    return graph.reduce("Sum", graph.sizes().reshape(parts, sizes), false, 0);
  }

  private static Port bySegment(GraphWriter graph, String op, Port rows, Port ids, Port count) {
    Port terms = graph.widenSigned(rows);
    return graph
        .typed(op, terms, ids, count)
        .attr("Tindices", ids.dtype())
        .attr("Tnumsegments", INT32)
        .output(terms.dtype());
  }

  private static Port scatter(GraphWriter graph, String op, Port whole, Port positions, Port rows) {
    Port column = graph.expandDims(positions, 1);
    Port values = rows;
    if (whole.shape().slice(1, whole.rank()).numElements() <= 0) {
      // TensorFlow refuses any index into an empty tensor, even for rows without elements.
      Port isEmpty = graph.sizes().isEmpty(whole);
      column = noRowsIf(graph, isEmpty, column, 2);
      values = noRowsIf(graph, isEmpty, rows, whole.rank());
    }
    return graph
        .typed(op, whole, column, values)
        .attr("Tindices", positions.dtype())
        .output(whole.dtype());
  }

  private static Port noRowsIf(GraphWriter graph, Port condition, Port x, int rank) {
    long[] none = new long[rank];
    Arrays.fill(none, 1, rank, -1);
    Port sizes = graph.select(condition, graph.int32s(none), graph.int32(-1));
    return graph.slice(x, graph.int32s(new long[rank]), sizes);
  }
}
