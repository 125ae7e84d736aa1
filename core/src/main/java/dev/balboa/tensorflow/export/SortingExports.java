package dev.balboa.tensorflow.export;

import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.UINT64;

import dev.balboa.Order;
import dev.balboa.internal.ops.functions.CountInBins;
import dev.balboa.internal.ops.sorting.ArgSort;
import dev.balboa.internal.ops.sorting.SearchSorted;
import dev.balboa.internal.ops.sorting.Sort;
import dev.balboa.internal.ops.sorting.TopKOp;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;

/** The TensorFlow forms of sorting and searching. It sorts only by taking the largest few. */
final class SortingExports {
  private SortingExports() {}

  static void addTo(ExportTable table) {
    table.addAll(
        TopKOp.class,
        (op, graph, inputs, _) -> topK(graph, graph.widen(inputs[0]), graph.int32(op.k())));
    table.add(CountInBins.class, (op, graph, inputs, _) -> graph.expanded(op, inputs));
    table.add(Sort.class, SortingExports::sort);
    table.add(ArgSort.class, SortingExports::argsort);
    table.add(SearchSorted.class, SortingExports::search);
  }

  private static Port[] topK(GraphWriter graph, Port x, Port count) {
    Port[] found = graph.typed("TopKV2", x, count).attr("sorted", true).outputs(x.dtype(), INT32);
    return new Port[] {found[0], found[1].with(Trait.NOT_NEGATIVE)};
  }

  private static Port sort(Sort op, GraphWriter graph, Port[] inputs, Spec result) {
    int last = inputs[0].rank() - 1;
    Port length = graph.sizes().sizeOf(inputs[0], last);
    return graph.reverse(topK(graph, graph.widen(inputs[0]), length)[0], last);
  }

  private static Port argsort(ArgSort op, GraphWriter graph, Port[] inputs, Spec result) {
    Port x = graph.widen(inputs[0]);
    Port keys = op.order() == Order.DESCENDING ? x : inOppositeOrder(graph, x);
    return topK(graph, keys, graph.sizes().sizeOf(x, x.rank() - 1))[1];
  }

  /** The least integer has no negation, but has a complement. */
  private static Port inOppositeOrder(GraphWriter graph, Port x) {
    if (x.dtype().isFloating()) {
      return graph.op("Neg", x);
    }
    return x.dtype() == UINT64 ? graph.op("Invert", x) : graph.op("Sub", graph.like(x, -1), x);
  }

  private static Port search(SearchSorted op, GraphWriter graph, Port[] inputs, Spec result) {
    Port[] lines = {graph.widen(inputs[0]), graph.widen(inputs[1])};
    if (inputs[0].rank() == 1) {
      Arrays.setAll(lines, i -> graph.reshape(lines[i], graph.int32s(1, -1)));
    }
    Port found =
        graph
            .typed(op.afterEquals() ? "UpperBound" : "LowerBound", lines)
            .attr("out_type", INT64)
            .output(INT64);
    return inputs[0].rank() == 1
        ? graph.sizes().reshape(found, graph.sizes().of(inputs[1]))
        : found;
  }
}
