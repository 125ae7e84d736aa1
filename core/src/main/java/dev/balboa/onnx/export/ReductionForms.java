package dev.balboa.onnx.export;

import static dev.balboa.Balboa.full;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.Order;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.NonZero;
import dev.balboa.internal.ops.reduction.ArgMinMax;
import dev.balboa.internal.ops.reduction.Cumulative;
import dev.balboa.internal.ops.reduction.LinearRecurrence;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.ops.reduction.SoftmaxOp;
import dev.balboa.internal.ops.reduction.SumTo;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.ops.sorting.ArgSort;
import dev.balboa.internal.ops.sorting.SearchSorted;
import dev.balboa.internal.ops.sorting.Sort;
import dev.balboa.internal.ops.sorting.TopKOp;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.LongStream;

/** The ONNX forms of reductions, running totals and sorting. */
final class ReductionForms {
  private ReductionForms() {}

  static void addTo(FormTable table) {
    table.add(Reduce.class, ReductionForms::reduce);
    table.add(
        ArgMinMax.class,
        (op, graph, in, _) ->
            graph.typed(
                INT64,
                op.extreme().reducer() == Reducer.MAX ? "ArgMax" : "ArgMin",
                Map.of("axis", (long) op.axis(), "keepdims", op.extreme().keepDims() ? 1L : 0L),
                graph.widen(in[0])));
    table.add(SumTo.class, (_, graph, in, _) -> sumTo(graph, in[0], in[1]));
    table.add(Variance.class, (op, graph, in, _) -> graph.calls(x -> variance(op, x), in));
    table.add(
        SoftmaxOp.class,
        (op, graph, in, _) ->
            graph.op(
                op.logarithm() ? "LogSoftmax" : "Softmax",
                Map.of("axis", (long) op.axis()),
                graph.widen(in[0])));
    table.add(Cumulative.class, ReductionForms::cumulative);
    table.add(
        LinearRecurrence.class,
        (op, graph, in, _) -> graph.calls(x -> recurrence(op.axis(), x[0], x[1]), in));
    table.addAll(
        TopKOp.class, (op, graph, in, _) -> topK(graph, in[0], graph.integers(op.k()), true));
    table.add(Sort.class, (_, graph, in, _) -> sorted(graph, in[0], false).get(0));
    table.add(
        ArgSort.class,
        (op, graph, in, _) -> sorted(graph, in[0], op.order() == Order.DESCENDING).get(1));
    table.add(
        SearchSorted.class, (op, graph, in, _) -> graph.calls(x -> searched(op, x[0], x[1]), in));
  }

  private static Wire reduce(Reduce op, NodeWriter graph, Wire[] in, Spec result) {
    long[] axes = Axes.marked(op.axes());
    Wire x = graph.cast(in[0], result.dtype());
    if (axes.length == 0) {
      return x;
    }
    if (ChannelsFirst.isMovedBack(x)
        && !op.keepDims()
        && Arrays.equals(axes, LongStream.range(1, x.rank() - 1).toArray())) {
      x = ChannelsFirst.from(graph, x);
      axes = LongStream.of(axes).map(axis -> axis + 1).toArray();
    }
    Map<String, Object> keeps = Map.of("keepdims", op.keepDims() ? 1L : 0L);
    Wire along = graph.integers(axes);
    return switch (op.reducer()) {
      case SUM -> graph.op("ReduceSum", keeps, graph.widenSigned(x), along);
      case MEAN -> graph.op("ReduceMean", keeps, graph.widen(x), along);
      case PRODUCT -> graph.op("ReduceProd", keeps, graph.widenSigned(x), along);
      case MAX, MAX_OR_LOWEST -> graph.op("ReduceMax", keeps, graph.widen(x), along);
      case MIN, MIN_OR_HIGHEST -> graph.op("ReduceMin", keeps, graph.widen(x), along);
      case ANY -> graph.op("ReduceSum", keeps, graph.cast(x, INT64), along);
      case ALL ->
          graph.test(
              "Not",
              graph.cast(
                  graph.op("ReduceSum", keeps, graph.cast(graph.test("Not", x), INT64), along),
                  BOOL));
    };
  }

  /** Only the run can tell which axes were broadcast. */
  private static Wire sumTo(NodeWriter graph, Wire x, Wire sizes) {
    long[][] missing = {{x.rank() - sizes.shape().size(0), 0}};
    Wire axes = graph.calls(in -> NonZero.of("sum", in[0].pad(missing, 1).eq(1)), sizes);
    return graph.reshape(
        graph.op("ReduceSum", Map.of("noop_with_empty_axes", 1L), graph.widen(x), axes), sizes);
  }

  private static Tensor variance(Variance op, Tensor[] x) {
    int[] axes = LongStream.of(Axes.marked(op.sum().axes())).mapToInt(axis -> (int) axis).toArray();
    Tensor squares = x[0].cast(FLOAT64).sub(x[1]).square();
    Tensor mean = (axes.length == 0 ? squares : squares.sum(keepDims(axes))).div(x[2]);
    return op.kind().isRoot() ? mean.add(op.epsilon()).sqrt() : mean;
  }

  private static Wire cumulative(Cumulative op, NodeWriter graph, Wire[] in, Spec result) {
    Wire x = graph.widenSigned(graph.cast(in[0], result.dtype()));
    return op.multiplies()
        ? graph.calls(
            each ->
                running(op.axis(), List.of(each[0]), 1, (total, row) -> total.mul(row.getFirst())),
            x)
        : graph.op("CumSum", x, graph.constant(tensor((long) op.axis())));
  }

  /** The first factor is not used. */
  private static Tensor recurrence(int axis, Tensor factors, Tensor terms) {
    List<Tensor> rows = List.of(where(Iota.along(terms, axis).eq(0), 0, factors), terms);
    return running(axis, rows, 0, (total, row) -> total.mul(row.get(0)).add(row.get(1)));
  }

  private static Tensor running(
      int axis, List<Tensor> inputs, long first, BiFunction<Tensor, List<Tensor>, Tensor> step) {
    List<Tensor> rows = inputs.stream().map(x -> x.moveAxis(axis, 0)).toList();
    Tensor start =
        full(
            rows.getLast().shapeTensor().get(Index.sliceFrom(1)),
            tensor(first).cast(rows.getLast().dtype()));
    Tensor totals =
        Balboa.scan(
                (Tensor total, List<Tensor> row) -> {
                  Tensor next = step.apply(total, row);
                  return new Scanned<>(next, next);
                },
                start,
                rows)
            .output();
    return Reshape.to(totals, Sizes.of(rows.getLast())).moveAxis(0, axis);
  }

  private static List<Wire> topK(NodeWriter graph, Wire x, Wire count, boolean largest) {
    Wire keys = graph.widen(x);
    return graph.node(
        "TopK",
        Map.of("largest", largest ? 1L : 0L),
        List.of(keys, count),
        List.of(keys.dtype(), INT64));
  }

  private static List<Wire> sorted(NodeWriter graph, Wire x, boolean descending) {
    return topK(
        graph, x, graph.calls(in -> in[0].get(Index.sliceFrom(-1)), graph.shapeOf(x)), descending);
  }

  /** A binary search, with a step for each bit of the length, which is under 2^31. */
  private static Tensor searched(SearchSorted op, Tensor sorted, Tensor values) {
    int last = sorted.rank() - 1;
    Size length = Size.of(sorted, last);
    long[][] widths = new long[sorted.rank()][2];
    widths[last][0] = 1;
    Tensor cells = sorted.pad(widths);
    Tensor count = zeros(INT64, values.shapeTensor());
    for (long stride = length.isKnown() ? Long.highestOneBit(length.value()) : 1L << 30;
        stride > 0;
        stride /= 2) {
      Tensor further = count.add(stride).minimum(length.tensor());
      Tensor met = last == 0 ? cells.take(further) : cells.takeAlongAxis(further, last);
      Tensor isBefore =
          op.afterEquals()
              ? met.le(values).logicalOr(values.isNan())
              : met.lt(values).logicalOr(values.isNan().logicalAnd(met.isNan().logicalNot()));
      count = where(isBefore, further, count);
    }
    return count;
  }
}
