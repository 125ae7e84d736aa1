package dev.balboa.metrics;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Balboa;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The usual metrics. Each is 0 while there is nothing to divide by.
 *
 * {@snippet :
 * Predictions batch = new Predictions(tensor(0.9f, 0.6f, 0.2f), tensor(1, 0, 0));
 * Metrics.precision().compute(batch);      // 0.5
 * Metrics.auc(Curve.ROC).compute(batch);   // 1
 * }
 */
public final class Metrics {
  private static final double USUAL_THRESHOLD = 0.5;
  private static final int USUAL_THRESHOLD_COUNT = 200;

  /** Float32 scores near 1 could not tell more even thresholds apart. */
  private static final int MOST_THRESHOLDS = 1 << 24;

  private Metrics() {}

  /** Returns the mean of all elements. */
  public static Metric<Tensor> mean() {
    return new Metric<>(
        "mean",
        Sums.FRACTION,
        (x, weights) -> Tally.of(meanSums("mean", Dispatch.usable("mean", x), weights), x),
        Sums::quotient);
  }

  /**
   * Returns the share of predictions that equal their targets. NaN equals nothing. Scores with
   * fractions are refused beside targets that are whole numbers: turn them into classes first.
   */
  public static Metric<Predictions> accuracy() {
    String op = "accuracy";
    return new Metric<>(
        op,
        Sums.FRACTION,
        (given, weights) -> {
          Predictions batch = Operands.matched(op, given);
          return Tally.of(meanSums(op, isRight(batch), weights), batch.values());
        },
        Sums::quotient);
  }

  /** Returns the {@linkplain #precision(double) precision} at a threshold of 0.5. */
  public static Metric<Predictions> precision() {
    return precision(USUAL_THRESHOLD);
  }

  /**
   * Returns the share of the predictions above a threshold whose target is 1. Targets are 0 or 1,
   * or bool.
   */
  public static Metric<Predictions> precision(double threshold) {
    return TwoClasses.share("precision", threshold, (predicted, _) -> predicted);
  }

  /** Returns the {@linkplain #recall(double) recall} at a threshold of 0.5. */
  public static Metric<Predictions> recall() {
    return recall(USUAL_THRESHOLD);
  }

  /**
   * Returns the share of the targets of 1 whose prediction is above a threshold. Targets are 0 or
   * 1, or bool.
   */
  public static Metric<Predictions> recall(double threshold) {
    return TwoClasses.share("recall", threshold, (_, actual) -> actual);
  }

  /** Returns the {@linkplain #auc(Curve, int) area under the ROC curve} of 200 thresholds. */
  public static Metric<Predictions> auc() {
    return auc(Curve.ROC);
  }

  /** Returns the {@linkplain #auc(Curve, int) area under a curve} of 200 thresholds. */
  public static Metric<Predictions> auc(Curve curve) {
    return auc(curve, USUAL_THRESHOLD_COUNT);
  }

  /**
   * Returns the area under a curve, as Keras estimates it from thresholds spread evenly from 0 to
   * 1. Predictions lie from 0 to 1, and targets are 0 or 1, or bool.
   *
   * @param thresholds how many, with both ends: from 2 to 2^24
   */
  public static Metric<Predictions> auc(Curve curve, int thresholds) {
    if (thresholds < 2 || thresholds > MOST_THRESHOLDS) {
      throw new IllegalArgumentException(
          "auc: takes from 2 to %s thresholds, not %s.".formatted(MOST_THRESHOLDS, thresholds));
    }
    return TwoClasses.area(curve, arange(1, thresholds - 1).div(thresholds - 1));
  }

  /**
   * Returns the area under a curve through given thresholds, for scores that crowd together.
   *
   * @param thresholds from 0 to 1, in any order. One below and one above all scores are added.
   */
  public static Metric<Predictions> auc(Curve curve, double[] thresholds) {
    double[] sorted = Arrays.stream(thresholds).sorted().toArray();
    for (double threshold : sorted) {
      if (!(threshold >= 0 && threshold <= 1)) {
        throw new IllegalArgumentException(
            "auc: each threshold must lie from 0 to 1, but one is " + threshold + ".");
      }
    }
    return TwoClasses.area(curve, tensor(sorted));
  }

  /**
   * Returns the share of each example's {@code k} best-scored classes that are among its labels. Of
   * equal scores, the lower class wins.
   *
   * <p>Predictions are scores of {@code [..., classes]}. Targets are integers of {@code [...]}, or
   * of {@code [..., labels]} with negative ones as padding. Weights weigh examples.
   */
  public static Metric<Predictions> precisionAtK(long k) {
    return ManyClasses.shareAtK("precisionAtK", k, (top, _) -> Balboa.onesLike(top));
  }

  /**
   * Returns the share of the labels that are among their example's {@code k} best-scored classes.
   * With one label each, that is the top-k accuracy. It takes what {@link #precisionAtK} does.
   */
  public static Metric<Predictions> recallAtK(long k) {
    return ManyClasses.shareAtK("recallAtK", k, (_, labels) -> labels);
  }

  /**
   * Returns a {@linkplain #confusionMatrix(long) confusion matrix} that ends at the batch's largest
   * class. It cannot stream.
   */
  public static Metric<Predictions> confusionMatrix() {
    return confusionMatrix(Shape.unknown(2), null);
  }

  /**
   * Returns a float64 matrix that counts each target, by row, against each prediction, by column.
   * Both are integers, and one that is negative or not below the class count is an error.
   */
  public static Metric<Predictions> confusionMatrix(long classes) {
    if (classes < 1) {
      throw new IllegalArgumentException(
          "confusionMatrix: there must be at least 1 class, not " + classes + ".");
    }
    return confusionMatrix(Shape.matrix(classes, classes), Size.of(classes));
  }

  private static Metric<Predictions> confusionMatrix(Shape shape, @Nullable Size classes) {
    return new Metric<>(
        ManyClasses.CONFUSION_MATRIX,
        shape,
        (batch, weights) -> ManyClasses.confusions(batch, weights, classes),
        UnaryOperator.identity());
  }

  private static Tensor meanSums(String op, Tensor values, @Nullable Tensor givenWeights) {
    Tensor weights = Operands.weights(op, givenWeights, values);
    Tensor terms = values.cast(FLOAT64);
    return Sums.fraction(givenWeights == null ? terms : terms.mul(weights), weights);
  }

  private static Tensor isRight(Predictions batch) {
    Tensor isEqual = batch.values().eq(batch.targets());
    if (!batch.values().dtype().isFloating()) {
      return isEqual;
    }
    return RuntimeCheck.that(
        "accuracy",
        hasFractions(batch.targets()).logicalOr(hasFractions(batch.values()).logicalNot()),
        "the targets are classes, but the predictions have fractions. Turn scores into classes with gt(0.5) or argmax(-1)",
        isEqual);
  }

  private static Tensor hasFractions(Tensor x) {
    return x.floor().lt(x).any();
  }
}
