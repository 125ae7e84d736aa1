package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.where;
import static dev.balboa.DType.INT64;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The losses of classifiers. */
final class LossOps {
  private LossOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "NegativeLogLikelihoodLoss" -> single(call -> loss(call, call.x()));
      case "SoftmaxCrossEntropyLoss" ->
          call -> {
            Tensor logShares = call.x().logSoftmax(1);
            return List.of(loss(call, logShares), logShares);
          };
      default -> null;
    };
  }

  private static Tensor loss(Call call, Tensor logShares) {
    Tensor targets = call.input(1).cast(INT64);
    Tensor counts =
        targets.ne(
            call.has("ignore_index") ? call.get("ignore_index", Long.class) : Long.MIN_VALUE);
    Tensor labels = where(counts, targets, 0);
    Tensor weights =
        call.has(2) ? where(counts, call.input(2).take(labels), 0) : counts.cast(logShares.dtype());
    Tensor losses =
        where(
            counts,
            logShares.takeAlongAxis(labels.expandDims(1), 1).squeeze(1).neg().mul(weights),
            0);
    return switch (call.text("reduction", "mean")) {
      case "none" -> losses;
      case "sum" -> losses.sum();
      case "mean" -> losses.sum().div(weights.sum());
      default -> throw call.unsupported("reduction");
    };
  }
}
