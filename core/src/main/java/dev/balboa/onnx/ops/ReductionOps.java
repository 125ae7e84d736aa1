package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.full;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.Index;
import dev.balboa.KeepDims;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Size;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reductions, running totals and softmax. */
final class ReductionOps {
  private ReductionOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "ReduceSum" -> reduction(Tensor::sum);
      case "ReduceProd" -> reduction(Tensor::prod);
      case "ReduceMean" ->
          reduction((x, axes) -> (x.dtype().isFloating() ? x : x.cast(FLOAT64)).mean(axes));
      case "ReduceMax" -> reduction((x, axes) -> extreme(x, axes, true));
      case "ReduceMin" -> reduction((x, axes) -> extreme(x, axes, false));
      case "ReduceL1" -> reduction((x, axes) -> x.abs().sum(axes));
      case "ReduceL2" -> reduction((x, axes) -> floats(x).square().sum(axes).sqrt());
      case "ReduceSumSquare" -> reduction((x, axes) -> x.square().sum(axes));
      case "ReduceLogSum" -> reduction((x, axes) -> floats(x).sum(axes).log());
      case "ReduceLogSumExp" -> reduction((x, axes) -> floats(x).logSumExp(axes));
      case "ArgMax" -> single(call -> position(call, Tensor::argmax));
      case "ArgMin" -> single(call -> position(call, Tensor::argmin));
      case "CumSum" -> single(call -> running(call, Tensor::cumulativeSum, 0));
      case "CumProd" -> single(call -> running(call, Tensor::cumulativeProd, 1));
      case "Softmax" -> single(call -> alongLines(call, call.x(), Tensor::softmax));
      case "LogSoftmax" -> single(call -> alongLines(call, call.x(), Tensor::logSoftmax));
      case "Hardmax" ->
          single(call ->
              alongLines(
                  call,
                  call.x(),
                  (x, axis) -> Iota.along(x, axis).eq(x.argmax(keepDims(axis))).cast(x.dtype())));
      default -> null;
    };
  }

  private static Tensor floats(Tensor x) {
    return x.dtype().isFloating() ? Shapes.wide(x) : x.cast(FLOAT64);
  }

  private static Operator reduction(BiFunction<Tensor, KeepDims, Tensor> function) {
    return single(call -> {
      Tensor x = call.x();
      if (x.rank() == 0
          || (call.flag("noop_with_empty_axes")
              && Inputs.axes(call.integers("axes", 1)).length == 0)) {
        // What comes before and after the reduction, such as a square, still applies.
        return function.apply(x.expandDims(0), keepDims(0)).squeeze(0).cast(x.dtype());
      }
      int[] axes = IntStream.of(call.axesOrAll(1)).distinct().toArray();
      Tensor kept =
          call.layouts().isImage(x)
              ? function
                  .apply(
                      call.layouts().toLast(x),
                      keepDims(
                          IntStream.of(axes)
                              .map(axis -> axis == 0 ? 0 : axis == 1 ? -1 : axis - 1)
                              .toArray()))
                  .moveAxis(-1, 1)
              : function.apply(x, keepDims(axes));
      return (call.integer("keepdims", 1) != 0 ? kept : kept.squeeze(axes)).cast(x.dtype());
    });
  }

  /** The extreme of nothing is the type's opposite one. */
  private static Tensor extreme(Tensor x, KeepDims axes, boolean isMax) {
    if (x.dtype() == BOOL) {
      return isMax ? x.any(axes) : x.all(axes);
    }
    if (IntStream.of(axes.axes()).noneMatch(axis -> x.shape().size(axis) == 0)) {
      return isMax ? x.max(axes) : x.min(axes);
    }
    Tensor bound =
        x.dtype().isFloating()
            ? tensor(isMax ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY)
            : tensor((isMax ? x.dtype().iinfo().min() : x.dtype().iinfo().max()).longValue());
    return full(x.sum(axes).shapeTensor(), bound.cast(x.dtype()));
  }

  private static Tensor position(Call call, BiFunction<Tensor, KeepDims, Tensor> first) {
    int axis = call.axisOr(0);
    Tensor kept =
        call.flag("select_last_index")
            ? Size.of(call.x(), axis)
                .tensor()
                .sub(1)
                .sub(first.apply(call.x().flip(axis), keepDims(axis)))
            : first.apply(call.x(), keepDims(axis));
    return call.integer("keepdims", 1) != 0 ? kept : kept.squeeze(axis);
  }

  private static Tensor running(
      Call call, BiFunction<Tensor, Integer, Tensor> totals, long identity) {
    int axis = Inputs.axis(call.node().op(), call.input(1), call.x());
    Tensor x = call.flag("reverse") ? call.x().flip(axis) : call.x();
    if (call.flag("exclusive")) {
      long[][] widths = new long[x.rank()][2];
      widths[axis][0] = 1;
      x = Shapes.slice(x.pad(widths, identity), axis, Index.sliceTo(-1));
    }
    Tensor result = totals.apply(x, axis).cast(x.dtype());
    return call.flag("reverse") ? result.flip(axis) : result;
  }

  /** Before opset 13, a line is the axis together with all after it. */
  static Tensor alongLines(Call call, Tensor x, BiFunction<Tensor, Integer, Tensor> function) {
    int axis = Axes.resolve(call.node().op(), x, lineAxis(call));
    return call.isSince(13) || axis == x.rank() - 1
        ? function.apply(x, axis)
        : Shapes.like(function.apply(Shapes.joinFrom(x, axis), axis), x);
  }

  static int lineAxis(Call call) {
    return call.integer("axis", call.isSince(13) ? -1 : 1);
  }
}
