package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.where;
import static dev.balboa.DType.INT64;
import static dev.balboa.tensorflow.nodes.Operation.binary;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.reduction.Associative;
import dev.balboa.internal.ops.reduction.Cumulative;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.tensor.Types;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Reductions and running totals. Unlike NumPy's, they keep their operand's type. */
final class ReductionLoaders {
  /** A reduction over some marked axes, of which there is at least one. */
  private interface Combination {
    Tensor of(Tensor x, boolean[] axes, boolean keepDims);
  }

  private ReductionLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Sum" -> node -> reduction(node, Reduce::sum);
      case "Mean" -> node -> reduction(node, ReductionLoaders::mean);
      case "Prod" ->
          node ->
              reduction(
                  node,
                  (x, axes, keep) ->
                      new Reduce("prod", Reducer.PRODUCT, axes, keep, Reduce.totalType(x.dtype()))
                          .call(x));
      case "Max" -> node -> extreme(node, Reducer.MAX_OR_LOWEST);
      case "Min" -> node -> extreme(node, Reducer.MIN_OR_HIGHEST);
      case "All" -> node -> extreme(node, Reducer.ALL);
      case "Any" -> node -> extreme(node, Reducer.ANY);
      case "EuclideanNorm" -> node -> euclideanNorm(node);
      case "ArgMax" -> node -> argExtreme(node, true);
      case "ArgMin" -> node -> argExtreme(node, false);
      case "Cumsum" -> node -> running(node, 0, Tensor::cumulativeSum);
      case "Cumprod" -> node -> running(node, 1, Tensor::cumulativeProd);
      case "CumulativeLogsumexp" ->
          node -> running(node, Double.NEGATIVE_INFINITY, ReductionLoaders::runningLogSumExp);
      default -> null;
    };
  }

  private static Operation reduction(NodeView node, Combination combination) {
    String op = node.op();
    boolean keepDims = node.bool("keep_dims", false);
    return binary((x, given) -> {
      int[] axes = Inputs.axes(given);
      // To TensorFlow no axes are none, and not all.
      return axes.length == 0
          ? x
          : combination.of(x, Reduce.mark(op, x, axes), keepDims).cast(x.dtype());
    });
  }

  private static Operation extreme(NodeView node, Reducer reducer) {
    String name = node.op().toLowerCase(Locale.ROOT);
    return reduction(
        node, (x, axes, keep) -> new Reduce(name, reducer, axes, keep, x.dtype()).call(x));
  }

  private static Tensor mean(Tensor x, boolean[] axes, boolean keepDims) {
    DType total = Types.working(Reduce.totalType(x.dtype()));
    if (Types.isInexact(total)) {
      return new Reduce("mean", Reducer.MEAN, axes, keepDims, total).call(x);
    }
    Tensor sum = new Reduce("mean", Reducer.SUM, axes, keepDims, total).call(x);
    return DivisionLoaders.truncatedQuotient(sum, Reduce.count(x, axes).tensor().cast(total));
  }

  private static Operation euclideanNorm(NodeView node) {
    Operation sum = reduction(node, Reduce::sum);
    return binary((x, axes) -> {
      Tensor squares = x.cast(Types.exactFloating(x.dtype())).abs().square();
      return sum.apply(List.of(squares, axes)).getFirst().sqrt().cast(x.dtype());
    });
  }

  private static Operation argExtreme(NodeView node, boolean largest) {
    DType type = node.type("output_type", INT64);
    return binary((x, given) -> {
      int axis = Inputs.axis(given);
      Tensor candidates = x;
      if (x.dtype().isFloating()) {
        // TensorFlow starts from the worst finite value, which NaN never beats.
        double worst = largest ? -x.dtype().finfo().max() : x.dtype().finfo().max();
        candidates = where(largest ? x.gt(worst) : x.lt(worst), x, worst);
      }
      return (largest ? candidates.argmax(axis) : candidates.argmin(axis)).cast(type);
    });
  }

  private static Operation running(
      NodeView node, double identity, BiFunction<Tensor, Integer, Tensor> totals) {
    String op = node.op();
    boolean exclusive = node.bool("exclusive", false);
    boolean reverse = node.bool("reverse", false);
    return binary((x, given) -> {
      int axis = Inputs.axis(op, given, x);
      Tensor terms = reverse ? x.flip(axis) : x;
      Tensor result =
          totals.apply(exclusive ? Cumulative.shifted(terms, axis, identity) : terms, axis);
      return (reverse ? result.flip(axis) : result).cast(x.dtype());
    });
  }

  /** No one shift could keep all in range. */
  private static Tensor runningLogSumExp(Tensor x, int axis) {
    return Associative.running(x.cast(Types.working(x.dtype())), axis, Tensor::logAddExp);
  }
}
