package dev.balboa.metrics;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Dispatch;
import org.jspecify.annotations.Nullable;

/** Lines up a metric's operands. What a trace cannot tell from their shapes, each run checks. */
final class Operands {
  private Operands() {}

  /** Returns predictions and targets in one shape. */
  static Predictions matched(String op, Predictions given) {
    Tensor values = Dispatch.usable(op, given.values());
    Tensor targets = withoutExtraAxis(Dispatch.usable(op, given.targets()), values.rank());
    values = withoutExtraAxis(values, targets.rank());
    if (!values.shape().isCompatibleWith(targets.shape())) {
      throw new InvalidShapeException(
          "%s: the predictions %s and the targets %s must have one shape.%s"
              .formatted(
                  op,
                  given.values().shape(),
                  given.targets().shape(),
                  values.rank() == targets.rank() + 1
                      ? " Turn a score for each class into a class with argmax(-1)."
                      : ""));
    }
    Tensor same = values.shapeTensor().eq(targets.shapeTensor());
    String complaint = "the predictions and the targets must have one shape";
    return new Predictions(
        RuntimeCheck.that(op, same, complaint, values),
        RuntimeCheck.that(op, same, complaint, targets));
  }

  /** Returns a float64 weight for each of some values: 1 if none are given. */
  static Tensor weights(String op, @Nullable Tensor given, Tensor values) {
    Tensor weights = given == null ? tensor(1.0) : given.cast(FLOAT64);
    if (weights.rank() > 0) {
      weights = fitted(op, weights, values);
    }
    return weights.broadcastTo(values.shapeTensor());
  }

  private static Tensor fitted(String op, Tensor given, Tensor values) {
    Tensor weights =
        hasExtraAxis(values, given.rank())
            ? given.expandDims(-1)
            : withoutExtraAxis(given, values.rank());
    String rule = "must be a scalar, or have the same rank with each size equal or 1";
    if (!mayStretch(weights.shape(), values.shape())) {
      throw new InvalidShapeException(
          "%s: the weights %s do not fit the %s that they weigh. They %s."
              .formatted(op, given.shape(), values.shape(), rule));
    }
    Tensor sizes = weights.shapeTensor();
    Tensor fits = sizes.eq(1).logicalOr(sizes.eq(values.shapeTensor()));
    return RuntimeCheck.that(op, fits, "the weights " + rule, weights);
  }

  private static boolean mayStretch(Shape from, Shape to) {
    boolean fits = from.rank() == to.rank();
    for (int axis = 0; fits && axis < from.rank(); axis++) {
      fits = mayBeOne(from.size(axis)) || to.size(axis) < 0 || from.size(axis) == to.size(axis);
    }
    return fits;
  }

  private static Tensor withoutExtraAxis(Tensor x, int rank) {
    return hasExtraAxis(x, rank) ? x.squeeze(-1) : x;
  }

  private static boolean hasExtraAxis(Tensor x, int rank) {
    return x.rank() == rank + 1 && mayBeOne(x.shape().size(-1));
  }

  private static boolean mayBeOne(long size) {
    return size == 1 || size < 0;
  }
}
