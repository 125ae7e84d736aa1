package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.ops.reduction.ArgMinMax;
import dev.balboa.internal.ops.reduction.Cumulative;
import dev.balboa.internal.ops.reduction.LinearRecurrence;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.ops.reduction.SoftmaxOp;
import dev.balboa.internal.ops.reduction.SumTo;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.ops.reduction.VariancePasses;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;

/** The TensorFlow forms of reductions, running totals and softmax. */
final class ReductionExports {
  private ReductionExports() {}

  static void addTo(ExportTable table) {
    table.add(Reduce.class, ReductionExports::reduce);
    table.add(ArgMinMax.class, ReductionExports::argExtreme);
    table.add(SumTo.class, ReductionExports::sumTo);
    table.add(Cumulative.class, ReductionExports::cumulative);
    table.add(LinearRecurrence.class, ReductionExports::recurrence);
    table.add(Variance.class, ReductionExports::meanSquare);
    table.add(SoftmaxOp.class, ReductionExports::softmax);
  }

  private static Port reduce(Reduce op, GraphWriter graph, Port[] inputs, Spec result) {
    long[] marked = Axes.marked(op.axes());
    Port x = graph.cast(inputs[0], op.type());
    if (op.reducer().needsElements()) {
      x = graph.check().notEmpty(x, marked, "an axis is empty, so there is no result");
    } else if (op.reducer().adds()) {
      long[] sizes =
          Arrays.stream(marked).map(axis -> inputs[0].shape().size((int) axis)).toArray();
      x = graph.widenForSum(x, Shape.of(sizes).numElements());
    }
    return combine(op.reducer(), graph, x, graph.integers(marked), op.keepDims());
  }

  private static Port combine(
      Reducer reducer, GraphWriter graph, Port x, Port axes, boolean keepDims) {
    return switch (reducer) {
      case SUM -> graph.reduce("Sum", graph.widen(x), axes, keepDims);
      case MEAN -> graph.reduce("Mean", graph.widen(x), axes, keepDims);
      case PRODUCT -> graph.reduce("Prod", graph.widen(x), axes, keepDims);
      case MAX, MAX_OR_LOWEST -> graph.reduce("Max", graph.widen(x), axes, keepDims);
      case MIN, MIN_OR_HIGHEST -> graph.reduce("Min", graph.widen(x), axes, keepDims);
      case ANY -> graph.reduce("Any", x, axes, keepDims);
      case ALL -> graph.reduce("All", x, axes, keepDims);
    };
  }

  private static Port argExtreme(ArgMinMax op, GraphWriter graph, Port[] inputs, Spec result) {
    graph.require().rankAtMost(7, inputs[0].rank());
    Port x = graph.widen(inputs[0]);
    Port best = combine(op.extreme().reducer(), graph, x, graph.integers(op.axis()), true);
    Port matches =
        graph.logical("LogicalOr", graph.test("Equal", x, best), graph.test("NotEqual", x, x));
    return graph
        .typed("ArgMax", graph.cast(matches, DType.INT32), graph.int32(op.axis()))
        .attr("Tidx", DType.INT32)
        .attr("output_type", DType.INT64)
        .output(DType.INT64);
  }

  private static Port sumTo(SumTo op, GraphWriter graph, Port[] inputs, Spec result) {
    Port axes =
        graph
            .typed("BroadcastGradientArgs", inputs[1], graph.shapeOf(inputs[0]))
            .output(DType.INT64);
    return graph.reshape(
        graph.reduce(
            "Sum", graph.widenForSum(inputs[0], inputs[0].shape().numElements()), axes, false),
        inputs[1]);
  }

  private static Port cumulative(Cumulative op, GraphWriter graph, Port[] inputs, Spec result) {
    Port x = graph.cast(inputs[0], result.dtype().isFloating() ? DType.FLOAT64 : DType.INT64);
    return graph
        .typed(op.multiplies() ? "Cumprod" : "Cumsum", x, graph.int32(op.axis()))
        .attr("Tidx", DType.INT32)
        .output(x.dtype());
  }

  /** To TensorFlow this is a tridiagonal system, with ones on the diagonal and nothing above it. */
  private static Port recurrence(
      LinearRecurrence op, GraphWriter graph, Port[] inputs, Spec result) {
    int rank = result.shape().rank();
    Port a = graph.swapAxes(graph.cast(inputs[0], DType.FLOAT64), rank, op.axis(), rank - 1);
    Port b = graph.swapAxes(graph.cast(inputs[1], DType.FLOAT64), rank, op.axis(), rank - 1);
    Port diagonals =
        graph.pack(-2, graph.op("ZerosLike", a), graph.op("OnesLike", a), graph.op("Neg", a));
    Port solved =
        graph
            .typed("TridiagonalSolve", diagonals, graph.expandDims(b, -1))
            .attr("partial_pivoting", false)
            .output(DType.FLOAT64);
    return graph.swapAxes(graph.reshape(solved, graph.shapeOf(b)), rank, op.axis(), rank - 1);
  }

  /** Writes the careful way of {@link VariancePasses}. */
  private static Port meanSquare(Variance op, GraphWriter graph, Port[] inputs, Spec result) {
    graph.require().broadcastable(inputs[0].shape(), inputs[0].shape(), inputs[1].shape());
    Port axes = graph.integers(Axes.marked(op.sum().axes()));
    Port x = graph.cast(inputs[0], FLOAT64);
    Port centre = graph.cast(inputs[1], FLOAT64);
    Port unit = graph.like(x, 1);
    if (inputs[0].dtype() == FLOAT64) {
      unit = writeUnit(op, graph, x, axes);
      x = graph.op("RealDiv", x, unit);
      centre = graph.op("RealDiv", centre, unit);
    }
    Port distances =
        graph.op(
            "Sub", x, op.kind().needsTrueMean() ? graph.reduce("Mean", x, axes, true) : centre);
    Port squares = graph.reduce("Sum", graph.op("Square", distances), axes, true);
    Port meanSquare = graph.op("RealDiv", squares, inputs[2]);
    if (!op.kind().isRoot()) {
      return graph.op("Mul", graph.op("Mul", meanSquare, unit), unit);
    }
    Port floor = graph.op("RealDiv", graph.op("RealDiv", graph.like(x, op.epsilon()), unit), unit);
    Port root = graph.op("Mul", graph.op("Sqrt", graph.op("AddV2", meanSquare, floor)), unit);
    Port least = graph.like(x, Math.sqrt(op.epsilon()));
    return graph.select(graph.test("Less", root, least), least, root);
  }

  private static Port writeUnit(Variance op, GraphWriter graph, Port x, Port axes) {
    Port largest = graph.reduce("Max", graph.op("Abs", x), axes, true);
    Port isTiny = graph.test("Less", largest, graph.like(x, 1 / VariancePasses.SAFE));
    return graph.select(
        graph.test("Greater", largest, graph.like(x, VariancePasses.SAFE)),
        graph.like(x, VariancePasses.LARGE_UNIT),
        graph.select(
            isTiny, graph.like(x, VariancePasses.smallUnit(op.epsilon())), graph.like(x, 1)));
  }

  /** TensorFlow normalises only the last axis. */
  private static Port softmax(SoftmaxOp op, GraphWriter graph, Port[] inputs, Spec result) {
    int rank = inputs[0].rank();
    Port lines = graph.swapAxes(graph.widen(inputs[0]), rank, op.axis(), rank - 1);
    return graph.swapAxes(
        graph.op(op.logarithm() ? "LogSoftmax" : "Softmax", lines), rank, op.axis(), rank - 1);
  }
}
