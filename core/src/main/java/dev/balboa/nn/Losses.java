package dev.balboa.nn;

import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.ops.functions.OverflowFallback;
import dev.balboa.internal.ops.indexing.InRange;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.function.BinaryOperator;
import java.util.function.DoubleFunction;

/**
 * Loss functions. Each takes the predictions and then the targets, and gives the mean loss unless a
 * {@link Reduction} says otherwise. Classes lie along the last axis, and 16-bit floats are computed
 * in float32.
 *
 * {@snippet :
 * Tensor loss = Losses.crossEntropy(logits, labels);
 * Tensor weighted = Losses.crossEntropy(logits, labels, Reduction.NONE).mul(weights).sum();
 * }
 *
 * <p>Operands never broadcast: {@code [n]} against {@code [n, 1]} would compare every prediction
 * with every target, so it is refused.
 */
public final class Losses {
  private static final String CROSS_ENTROPY = "crossEntropy";

  private static final Fused WEIGHTED = new Fused(CROSS_ENTROPY, x -> weighted(x[0], x[1]));
  private static final Fused SHIFTED_EXP = new Fused(CROSS_ENTROPY, x -> x[0].sub(x[1]).exp());
  private static final Fused BINARY_CROSS_ENTROPY =
      new Fused("binaryCrossEntropy", x -> binaryCrossEntropy(x[0], x[1]));
  private static final Fused SQUARED_ERROR =
      new Fused("squaredError", x -> x[0].sub(x[1]).square());
  private static final Fused ABSOLUTE_ERROR = new Fused("absoluteError", x -> x[0].sub(x[1]).abs());
  private static final Fused HUBER =
      new Fused("huber", x -> huber(x[0], x[1], x[0].sub(x[1]).clip(x[2].neg(), x[2]), 1));
  private static final Fused DIVERGENCE =
      new Fused("klDivergence", x -> weighted(x[1], where(x[1].eq(0), 1, x[1]).log().sub(x[0])));

  private Losses() {}

  /** Returns the mean {@linkplain #crossEntropy(Tensor, Tensor, double, Reduction) entropy}. */
  public static Tensor crossEntropy(Tensor logits, Tensor targets) {
    return crossEntropy(logits, targets, 0, Reduction.MEAN);
  }

  /** Applies {@link #crossEntropy(Tensor, Tensor, double, Reduction)} without smoothing. */
  public static Tensor crossEntropy(Tensor logits, Tensor targets, Reduction reduction) {
    return crossEntropy(logits, targets, 0, reduction);
  }

  /**
   * Returns the cross-entropy of the softmax of some logits. A logit of -inf rules its class out,
   * and costs nothing while the targets give that class no weight.
   *
   * @param targets integer labels, in the logits' shape without its last axis; or float
   *     probabilities, in the logits' shape
   * @param smoothing the share of each target that is spread evenly over all classes
   * @throws IndexOutOfBoundsException if a label is negative, or not below the number of classes
   */
  public static Tensor crossEntropy(
      Tensor logits, Tensor targets, double smoothing, Reduction reduction) {
    Arguments.fraction(CROSS_ENTROPY, "smoothing", smoothing);
    Axes.resolve(CROSS_ENTROPY, Dispatch.usable(CROSS_ENTROPY, logits), -1);
    if (Dispatch.usable(CROSS_ENTROPY, targets).dtype().isFloating()) {
      return pairwise(
          CROSS_ENTROPY,
          logits,
          targets,
          reduction,
          (x, probabilities) -> {
            Tensor logs = x.logSoftmax(-1);
            return smoothed(sumOfRows(WEIGHTED, probabilities, logs), logs, smoothing);
          });
    }
    Tensor labels = checkedLabels(logits, targets).expandDims(-1);
    return Arguments.widened(
        CROSS_ENTROPY,
        logits,
        x -> {
          if (smoothing == 0 && Dispatch.areDense(x, labels) && x.size(-1) > 0) {
            return reduction.apply(plainCrossEntropy(x, labels));
          }
          Tensor logs = x.logSoftmax(-1);
          Tensor picked = logs.takeAlongAxis(labels, -1).squeeze(-1);
          return reduction.apply(smoothed(picked, logs, smoothing));
        });
  }

  /**
   * Returns the mean cross-entropy over the integer labels that are not padding, or 0 if all are.
   *
   * @param ignored the label that marks padding, which need not be a class. PyTorch's is -100
   */
  public static Tensor crossEntropyIgnoring(Tensor logits, Tensor labels, long ignored) {
    return crossEntropyIgnoring(logits, labels, ignored, 0, Reduction.MEAN);
  }

  /**
   * As {@link #crossEntropy(Tensor, Tensor, double, Reduction)}, but padding costs 0, and does not
   * count in a mean.
   */
  public static Tensor crossEntropyIgnoring(
      Tensor logits, Tensor labels, long ignored, double smoothing, Reduction reduction) {
    if (!Dispatch.usable(CROSS_ENTROPY, labels).dtype().isInteger()) {
      throw new IllegalArgumentException(
          "crossEntropyIgnoring: takes integer labels, not " + Spec.of(labels) + ".");
    }
    Tensor isKept = labels.cast(DType.INT64).ne(ignored);
    return Arguments.widened(
        CROSS_ENTROPY,
        logits,
        x -> {
          Tensor losses =
              where(
                  isKept, crossEntropy(x, where(isKept, labels, 0), smoothing, Reduction.NONE), 0);
          return reduction == Reduction.MEAN
              ? losses.sum().div(isKept.sum().maximum(1).cast(x.dtype()))
              : reduction.apply(losses);
        });
  }

  private static Tensor checkedLabels(Tensor logits, Tensor labels) {
    int last = logits.rank() - 1;
    Shape expected = logits.shape().slice(0, last);
    if (!expected.isCompatibleWith(labels.shape())) {
      throw new InvalidShapeException(
          "%s: the logits %s take integer labels of %s or float probabilities of %s, not %s."
              .formatted(CROSS_ENTROPY, logits.shape(), expected, logits.shape(), Spec.of(labels)));
    }
    Tensor inRange = new InRange(CROSS_ENTROPY, "label").apply(labels, Size.of(logits, last));
    return Reshape.to(inRange, Sizes.of(logits).subList(0, last));
  }

  /** Where no gradient will need the softmax, it is never stored. */
  private static Tensor plainCrossEntropy(Tensor logits, Tensor labels) {
    Tensor largest = logits.max(Balboa.keepDims(-1));
    Tensor shortfall = largest.sub(logits.takeAlongAxis(labels, -1)).squeeze(-1);
    return sumOfRows(SHIFTED_EXP, logits, largest).log().add(shortfall);
  }

  private static Tensor sumOfRows(Fused terms, Tensor x, Tensor other) {
    return terms.reduce(
        new Reduce("sum", Reducer.SUM, Reduce.mark("sum", x, new int[] {-1}), false, x.dtype()),
        x,
        other);
  }

  /** Reduces some losses as asked, without storing them. */
  private static Tensor reduced(Reduction reduction, Fused losses, Tensor... operands) {
    if (reduction == Reduction.NONE) {
      return losses.apply(operands);
    }
    boolean isMean = reduction == Reduction.MEAN;
    String op = isMean ? "mean" : "sum";
    boolean[] all = Axes.markOrAll(op, operands[0]);
    return losses.reduce(
        new Reduce(op, isMean ? Reducer.MEAN : Reducer.SUM, all, false, operands[0].dtype()),
        operands);
  }

  /** Mixes the targets' log-likelihood with that of even targets, and negates it. */
  private static Tensor smoothed(Tensor likelihood, Tensor logs, double smoothing) {
    if (smoothing == 0) {
      return sub(0, likelihood);
    }
    Tensor even = logs.mean(-1).mul(smoothing);
    return sub(0, smoothing == 1 ? even : likelihood.mul(1 - smoothing).add(even));
  }

  /**
   * Returns the mean {@linkplain #binaryCrossEntropyWithLogits(Tensor, Tensor, Reduction) loss}.
   */
  public static Tensor binaryCrossEntropyWithLogits(Tensor logits, Tensor targets) {
    return binaryCrossEntropyWithLogits(logits, targets, Reduction.MEAN);
  }

  /** Returns the cross-entropy of each logit's sigmoid with a target from 0 to 1. */
  public static Tensor binaryCrossEntropyWithLogits(
      Tensor logits, Tensor targets, Reduction reduction) {
    return pairwise(
        "binaryCrossEntropyWithLogits", logits, targets, reduction, BINARY_CROSS_ENTROPY::apply);
  }

  /**
   * Adds two terms that are never negative, so the small loss of a sure answer keeps its digits.
   */
  private static Tensor binaryCrossEntropy(Tensor x, Tensor t) {
    Tensor positive = x.gt(0);
    Tensor magnitude = where(positive, x, x.neg());
    return weighted(where(positive, sub(1, t), t), magnitude).add(magnitude.neg().exp().log1p());
  }

  /** Returns the mean of the squared differences. */
  public static Tensor meanSquaredError(Tensor predictions, Tensor targets) {
    return meanSquaredError(predictions, targets, Reduction.MEAN);
  }

  /** Returns the squared differences, reduced as asked. */
  public static Tensor meanSquaredError(Tensor predictions, Tensor targets, Reduction reduction) {
    return combined(
        "meanSquaredError",
        predictions,
        targets,
        (x, t) ->
            reduction == Reduction.MEAN
                ? meanSquaredDistance(x, t)
                : reduced(reduction, SQUARED_ERROR, x, t));
  }

  private static Tensor meanSquaredDistance(Tensor x, Tensor t) {
    return Dispatch.areDense(x, t)
        ? OverflowFallback.orElse(
            reduced(Reduction.MEAN, SQUARED_ERROR, x, t), () -> meanSquare(x.sub(t)))
        : meanSquare(x.sub(t));
  }

  /** A square may overflow where the mean does not. */
  private static Tensor meanSquare(Tensor x) {
    boolean[] all = Axes.markOrAll("meanSquaredError", x);
    Tensor count = Sizes.product(Sizes.of(x)).tensor();
    Tensor wide = Variance.meanSquare(x, Scalars.ofBits(x.dtype(), 0), all, count);
    return Cast.forGuardDigits(x.dtype(), wide.reshape());
  }

  /** Returns the mean of the absolute differences. */
  public static Tensor meanAbsoluteError(Tensor predictions, Tensor targets) {
    return meanAbsoluteError(predictions, targets, Reduction.MEAN);
  }

  /** Returns the absolute differences, reduced as asked. */
  public static Tensor meanAbsoluteError(Tensor predictions, Tensor targets, Reduction reduction) {
    return combined(
        "meanAbsoluteError",
        predictions,
        targets,
        (x, t) ->
            inRange(
                reduction,
                reduced(reduction, ABSOLUTE_ERROR, x, t),
                unit -> scaled(x, unit).sub(scaled(t, unit)).abs()));
  }

  /** Returns the mean {@linkplain #huber(Tensor, Tensor, double, Reduction) Huber loss}. */
  public static Tensor huber(Tensor predictions, Tensor targets, double delta) {
    return huber(predictions, targets, delta, Reduction.MEAN);
  }

  /** Returns half of each squared difference up to {@code delta}, and a straight line beyond. */
  public static Tensor huber(
      Tensor predictions, Tensor targets, double delta, Reduction reduction) {
    Arguments.positive("huber", "delta", delta);
    return combined(
        "huber",
        predictions,
        targets,
        (x, t) -> {
          Tensor quick = reduced(reduction, HUBER, x, t, Scalars.of("huber", x.dtype(), delta));
          return inRange(reduction, quick, unit -> huber(x, t, x.sub(t).clip(-delta, delta), unit));
        });
  }

  private static Tensor huber(Tensor x, Tensor t, Tensor slope, double unit) {
    return slope.mul(scaled(x, unit).sub(scaled(t, unit)).sub(slope.mul(0.5 * unit)));
  }

  /**
   * Returns reduced losses. Since one of them may overflow where their mean does not, that is taken
   * again in a larger unit if it has.
   *
   * @param losses gives them, times a power of two
   */
  private static Tensor inRange(Reduction reduction, Tensor quick, DoubleFunction<Tensor> losses) {
    return reduction == Reduction.MEAN
        ? OverflowFallback.orElse(quick, () -> losses.apply(0x1p-60).mean().mul(0x1p60))
        : quick;
  }

  private static Tensor scaled(Tensor x, double factor) {
    return factor == 1 ? x : x.mul(factor);
  }

  /** Returns the mean {@linkplain #klDivergence(Tensor, Tensor, Reduction) divergence}. */
  public static Tensor klDivergence(Tensor logPredictions, Tensor targets) {
    return klDivergence(logPredictions, targets, Reduction.MEAN);
  }

  /**
   * Returns the Kullback-Leibler divergence {@code sum(t * (log(t) - logPredictions))} along the
   * last axis. A target of 0 adds nothing.
   *
   * @param logPredictions logarithms of probabilities, as {@code logSoftmax} gives them
   * @param targets probabilities
   */
  public static Tensor klDivergence(Tensor logPredictions, Tensor targets, Reduction reduction) {
    String op = "klDivergence";
    Axes.resolve(op, Dispatch.usable(op, logPredictions), -1);
    return pairwise(
        op, logPredictions, targets, reduction, (logs, t) -> sumOfRows(DIVERGENCE, logs, t));
  }

  /** Multiplies, but a weight of 0 cancels even an infinite value. */
  private static Tensor weighted(Tensor weights, Tensor values) {
    return weights.mul(where(weights.eq(0).logicalAnd(values.isInf()), 0, values));
  }

  private static Tensor pairwise(
      String op,
      Tensor predictions,
      Tensor targets,
      Reduction reduction,
      BinaryOperator<Tensor> losses) {
    return combined(op, predictions, targets, (x, t) -> reduction.apply(losses.apply(x, t)));
  }

  /** Checks and promotes the operands of a loss. */
  private static Tensor combined(
      String op, Tensor predictions, Tensor targets, BinaryOperator<Tensor> loss) {
    DType type = Arguments.floatType(op, predictions, targets);
    if (!predictions.shape().isCompatibleWith(targets.shape())) {
      throw new InvalidShapeException(
          "%s: the predictions %s and the targets %s must have one shape. Reshape or squeeze one."
              .formatted(op, predictions.shape(), targets.shape()));
    }
    // Where sizes are unknown, the reshape stops a run in which they would broadcast.
    boolean known = predictions.shape().isFullyDefined() && targets.shape().isFullyDefined();
    Tensor matched = known ? targets : targets.reshape(predictions.shapeTensor());
    DType working = Types.working(type);
    return loss.apply(predictions.cast(working), matched.cast(working)).cast(type);
  }
}
