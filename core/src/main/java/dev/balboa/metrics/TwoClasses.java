package dev.balboa.metrics;

import static dev.balboa.Balboa.where;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.INT64;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Side;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Types;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Metrics of a classifier that says yes to a score above a threshold. */
final class TwoClasses {
  private static final String AUC = "auc";

  private TwoClasses() {}

  /**
   * Returns the share of true positives among some elements.
   *
   * @param among picks those elements, from the predicted positives and the actual ones
   */
  static Metric<Predictions> share(String op, double threshold, BinaryOperator<Tensor> among) {
    if (Double.isNaN(threshold)) {
      throw new IllegalArgumentException(op + ": the threshold must not be NaN.");
    }
    return new Metric<>(
        op,
        Sums.FRACTION,
        (given, givenWeights) -> {
          Predictions batch = Operands.matched(op, given);
          Tensor weights = Operands.weights(op, givenWeights, batch.values());
          Tensor predicted = scores(batch).gt(threshold);
          Tensor actual = positives(op, batch.targets());
          return Tally.of(
              Sums.fraction(
                  where(predicted.logicalAnd(actual), weights, 0),
                  where(among.apply(predicted, actual), weights, 0)),
              batch.values());
        },
        Sums::quotient);
  }

  /**
   * Returns the area under a curve. Its sums are the weights of the negatives and of the positives
   * in each bucket between two thresholds.
   *
   * @param thresholds ascending, without the two ends that lie below and above every score
   */
  static Metric<Predictions> area(Curve curve, Tensor thresholds) {
    thresholds.keep();
    return new Metric<>(
        AUC,
        Shape.matrix(2, thresholds.size(0) + 1),
        (given, weights) -> buckets(Operands.matched(AUC, given), weights, thresholds),
        switch (curve) {
          case ROC -> sums -> rocArea(sums.get(Index.at(0)), sums.get(Index.at(1)));
          case PRECISION_RECALL -> sums -> precisionRecallArea(sums.sum(0), sums.get(Index.at(1)));
        });
  }

  private static Tally buckets(Predictions batch, @Nullable Tensor weights, Tensor thresholds) {
    Tensor scores = scores(batch);
    scores =
        RuntimeCheck.that(
            AUC,
            scores.ge(0).logicalAnd(scores.le(1)),
            "the predictions must lie from 0 to 1. Apply sigmoid to logits",
            scores);
    Tensor sums =
        Sums.table(
            positives(AUC, batch.targets()).cast(INT64),
            thresholds.cast(scores.dtype()).searchSorted(scores, Side.LEFT),
            Operands.weights(AUC, weights, scores),
            Size.of(2),
            Size.of(thresholds.size(0) + 1));
    return Tally.of(sums, batch.values());
  }

  /** The chance that a positive outscores a negative, with half a point for sharing a bucket. */
  private static Tensor rocArea(Tensor negatives, Tensor positives) {
    Tensor wins = negatives.mul(above(positives).add(positives.mul(0.5))).sum();
    return Sums.quotient(wins, negatives.sum().mul(positives.sum()));
  }

  /**
   * As the threshold falls through a bucket, true positives are {@code intercept + slope * p} of
   * {@code p} predicted ones. Precision is that over {@code p}, whose integral has a closed form.
   */
  private static Tensor precisionRecallArea(Tensor all, Tensor positives) {
    Tensor earlier = above(all);
    Tensor slope = Sums.quotient(positives, all);
    Tensor intercept = above(positives).sub(slope.mul(earlier));
    Tensor logGrowth = Sums.quotient(all, earlier).log1p();
    return Sums.quotient(slope.mul(positives.add(intercept.mul(logGrowth))).sum(), positives.sum());
  }

  /** Returns, for each bucket, the sum of the higher ones. */
  private static Tensor above(Tensor buckets) {
    return buckets.get(":0:-1").cumulativeSum(0).flip(0).pad(new long[][] {{0, 1}});
  }

  /** Thresholds are rounded to this type, so a float32 0.3 is not above the threshold 0.3. */
  private static Tensor scores(Predictions batch) {
    return batch.values().cast(Types.exactFloating(batch.values().dtype()));
  }

  /** Other targets are refused: -1 and 1, or soft labels, would all pass for positives. */
  private static Tensor positives(String op, Tensor targets) {
    if (targets.dtype() == BOOL) {
      return targets;
    }
    Tensor isOne = targets.eq(1);
    return RuntimeCheck.that(
        op, isOne.logicalOr(targets.eq(0)), "each target must be 0 or 1", isOne);
  }
}
