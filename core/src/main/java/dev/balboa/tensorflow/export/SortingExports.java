package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.internal.ops.sorting.ArgSort;
import dev.balboa.internal.ops.sorting.OrderKey;
import dev.balboa.internal.ops.sorting.SearchSorted;
import dev.balboa.internal.ops.sorting.Sort;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;

/** The TensorFlow forms of sorting and searching. */
final class SortingExports {
  private SortingExports() {}

  static void addTo(ExportTable table) {
    table.add(Sort.class, SortingExports::sort);
    table.add(ArgSort.class, (_, graph, inputs, _) -> order(graph, inputs[0], inputs[0].rank()));
    table.add(SearchSorted.class, SortingExports::search);
    table.addPointwise(OrderKey.class, (_, graph, inputs, _) -> orderKey(graph, inputs));
  }

  private static Port sort(Sort op, GraphWriter graph, Port[] inputs, Spec result) {
    int last = inputs[0].rank() - 1;
    Port order = order(graph, orderKey(graph, inputs), last + 1);
    return graph
        .node("GatherV2", inputs[0], order, graph.int32(last))
        .attr("Tparams", result.dtype())
        .attr("Tindices", DType.INT32)
        .attr("Taxis", DType.INT32)
        .attr("batch_dims", last)
        .output(result.dtype());
  }

  /** TensorFlow sorts only by taking the largest few, so it gets all of the keys' complements. */
  private static Port order(GraphWriter graph, Port keys, int rank) {
    Port length =
        graph.cast(graph.gather(graph.shapeOf(keys), graph.integer(rank - 1), 0), DType.INT32);
    return graph.typed("TopKV2", graph.op("Invert", keys), length)
        .outputs(DType.INT64, DType.INT32)[1];
  }

  private static Port search(SearchSorted op, GraphWriter graph, Port[] inputs, Spec result) {
    Port[] lines = inputs.clone();
    if (inputs[0].rank() == 1) {
      Arrays.setAll(lines, i -> graph.reshape(inputs[i], graph.integers(1, -1)));
    }
    Port found =
        graph
            .typed(op.afterEquals() ? "UpperBound" : "LowerBound", lines)
            .attr("out_type", DType.INT64)
            .output(DType.INT64);
    return graph.reshape(found, graph.shapeOf(inputs[1]));
  }

  private static Port orderKey(GraphWriter graph, Port[] inputs) {
    if (!inputs[0].dtype().isFloating()) {
      Port key = graph.cast(inputs[0], DType.INT64);
      return inputs[0].dtype() == DType.UINT64
          ? graph.op("BitwiseXor", key, graph.integer(Long.MIN_VALUE))
          : key;
    }
    Port x = graph.cast(inputs[0], DType.FLOAT64);
    Port bits = graph.bitsOf(x);
    Port magnitude = graph.op("BitwiseAnd", bits, graph.integer(Long.MAX_VALUE));
    Port signed =
        graph.select(
            graph.test("Less", bits, graph.integer(0)), graph.op("Neg", magnitude), magnitude);
    return graph.select(graph.test("IsNan", x), graph.integer(Long.MAX_VALUE), signed);
  }
}
