package dev.balboa.tensorflow.export;

import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.Shape;
import dev.balboa.internal.ops.reduction.ArgMinMax;
import dev.balboa.internal.ops.reduction.Cumulative;
import dev.balboa.internal.ops.reduction.LinearRecurrence;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.ops.reduction.SoftmaxOp;
import dev.balboa.internal.ops.reduction.SumTo;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/** The TensorFlow forms of reductions, running totals and softmax. */
final class ReductionExports {
  private ReductionExports() {}

  static void addTo(ExportTable table) {
    table.add(Reduce.class, ReductionExports::reduce);
    table.add(ArgMinMax.class, ReductionExports::argExtreme);
    table.add(SumTo.class, ReductionExports::sumTo);
    table.add(Cumulative.class, ReductionExports::cumulative);
    table.add(LinearRecurrence.class, ReductionExports::recurrence);
    table.add(Variance.class, ReductionExports::variance);
    table.add(SoftmaxOp.class, ReductionExports::softmax);
  }

  private static Port reduce(Reduce op, GraphWriter graph, Port[] inputs, Spec result) {
    long[] axes = Axes.marked(op.axes());
    Port x = graph.cast(inputs[0], result.dtype());
    return switch (op.reducer()) {
      case SUM -> new SumNodes(graph).write("Sum", graph.widen(x), op.keepDims(), axes);
      case MEAN -> new SumNodes(graph).write("Mean", graph.widen(x), op.keepDims(), axes);
      case PRODUCT -> graph.reduce("Prod", graph.widen(x), op.keepDims(), axes);
      case MAX, MAX_OR_LOWEST -> graph.reduce("Max", graph.widen(x), op.keepDims(), axes);
      case MIN, MIN_OR_HIGHEST -> graph.reduce("Min", graph.widen(x), op.keepDims(), axes);
      case ANY -> graph.reduce("Any", x, op.keepDims(), axes);
      case ALL -> graph.reduce("All", x, op.keepDims(), axes);
    };
  }

  private static Port argExtreme(ArgMinMax op, GraphWriter graph, Port[] inputs, Spec result) {
    graph.require().rankAtMost(7, inputs[0].rank());
    Port x = graph.arithmetic().withItsTies(graph.widen(inputs[0]));
    return graph
        .typed(
            op.extreme().reducer() == Reducer.MAX ? "ArgMax" : "ArgMin", x, graph.int32(op.axis()))
        .attr("Tidx", INT32)
        .attr("output_type", INT64)
        .output(INT64);
  }

  private static Port sumTo(SumTo op, GraphWriter graph, Port[] inputs, Spec result) {
    Port sizes = graph.sizes().narrow(inputs[1]);
    Port axes = graph.op("BroadcastGradientArgs", sizes, graph.sizes().shapeOf(inputs[0]));
    return graph.reshape(graph.reduce("Sum", graph.widen(inputs[0]), false, axes), sizes);
  }

  private static Port cumulative(Cumulative op, GraphWriter graph, Port[] inputs, Spec result) {
    Port x = result.dtype().isFloating() ? graph.widen(inputs[0]) : graph.cast(inputs[0], INT64);
    return graph
        .typed(op.multiplies() ? "Cumprod" : "Cumsum", x, graph.int32(op.axis()))
        .attr("Tidx", INT32)
        .output(x.dtype());
  }

  /** To TensorFlow this is a tridiagonal system, with ones on the diagonal and nothing above it. */
  private static Port recurrence(
      LinearRecurrence op, GraphWriter graph, Port[] inputs, Spec result) {
    int rank = result.shape().rank();
    Port a = graph.swapAxes(graph.widen(inputs[0]), rank, op.axis(), rank - 1);
    Port b = graph.swapAxes(graph.widen(inputs[1]), rank, op.axis(), rank - 1);
    Port diagonals =
        graph.pack(rank - 1, graph.op("ZerosLike", a), graph.op("OnesLike", a), graph.op("Neg", a));
    Port solved =
        graph
            .typed("TridiagonalSolve", diagonals, graph.expandDims(b, rank))
            .attr("partial_pivoting", false)
            .output(a.dtype());
    return graph.swapAxes(graph.squeeze(solved, rank), rank, op.axis(), rank - 1);
  }

  private static Port variance(Variance op, GraphWriter graph, Port[] inputs, Spec result) {
    Shape shape = inputs[0].shape();
    graph.require().broadcastable(shape, shape, inputs[1].shape());
    long[] axes = Axes.marked(op.sum().axes());
    Port x = graph.cast(inputs[0], result.dtype());
    Port squares =
        inputs[1].isZero()
            ? graph.op("Square", x)
            : graph.op("SquaredDifference", x, graph.cast(inputs[1], x.dtype()));
    boolean isMean = isCount(graph, inputs[2], inputs[0], axes);
    Port reduced =
        new SumNodes(graph).write(isMean ? "Mean" : "Sum", squares.withShape(shape), true, axes);
    Port meanSquare = isMean ? reduced : graph.arithmetic().div(reduced, inputs[2]);
    if (!op.kind().isRoot()) {
      return meanSquare;
    }
    return graph.op(
        "Sqrt", op.epsilon() == 0 ? meanSquare : graph.op("AddV2", meanSquare, op.epsilon()));
  }

  /** Returns whether a float is sure to be the number of a value's elements along some axes. */
  private static boolean isCount(GraphWriter graph, Port count, Port x, long[] axes) {
    List<Port> sizes =
        Arrays.stream(axes).mapToObj(axis -> graph.sizes().sizeOf(x, (int) axis)).toList();
    if (count.isFrom("Cast") && count.input(0).has(Trait.SIZE)) {
      return Product.of(List.of(graph.sizes().narrow(count.input(0)))).equals(Product.of(sizes));
    }
    Product product = Product.of(sizes);
    return product.unknown().isEmpty() && count.isConstant(value -> value.eq(product.known()));
  }

  /** A product of sizes: that of the known ones, and the names of the others in order. */
  private record Product(long known, List<String> unknown) {
    static Product of(List<Port> factors) {
      long known = 1;
      List<String> unknown = new ArrayList<>();
      Deque<Port> waiting = new ArrayDeque<>(factors);
      while (!waiting.isEmpty()) {
        Port factor = waiting.pop();
        if (factor.isFrom("Mul")) {
          waiting.addAll(factor.origin().inputs);
        } else if (factor.number().isPresent()) {
          known *= factor.number().orElseThrow();
        } else {
          unknown.add(factor.name());
        }
      }
      return new Product(known, unknown.stream().sorted().toList());
    }
  }

  /** TensorFlow normalises only the last axis. */
  private static Port softmax(SoftmaxOp op, GraphWriter graph, Port[] inputs, Spec result) {
    int rank = inputs[0].rank();
    Port lines = graph.swapAxes(graph.widen(inputs[0]), rank, op.axis(), rank - 1);
    return graph.swapAxes(
        graph.op(op.logarithm() ? "LogSoftmax" : "Softmax", lines), rank, op.axis(), rank - 1);
  }
}
