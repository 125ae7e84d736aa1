package dev.balboa.metrics;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.indexing.InRange;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Metrics of a classifier whose classes are numbered from 0. */
final class ManyClasses {
  static final String CONFUSION_MATRIX = "confusionMatrix";

  private ManyClasses() {}

  /** Returns a confusion matrix, as large as the labels ask if there is no class count. */
  static Tally confusions(Predictions given, @Nullable Tensor weights, @Nullable Size count) {
    String op = CONFUSION_MATRIX;
    Predictions batch = Operands.matched(op, given);
    Tensor predicted = classes(op, "prediction", batch.values());
    Tensor actual = classes(op, "target", batch.targets());
    Size classes = count != null ? count : countOf(predicted.maximum(actual));
    Tensor matrix =
        Sums.table(
            new InRange(op, "target").apply(actual, classes),
            new InRange(op, "prediction").apply(predicted, classes),
            Operands.weights(op, weights, actual),
            classes,
            classes);
    return new Tally(matrix, FLOAT64);
  }

  /**
   * Returns the share of right classes in the top k among some classes.
   *
   * @param among picks those classes, from two sets of marks: the top k's and all of an example's
   */
  static Metric<Predictions> shareAtK(String op, long k, BinaryOperator<Tensor> among) {
    if (k < 1) {
      throw new IllegalArgumentException("%s: k must be at least 1, not %s.".formatted(op, k));
    }
    return new Metric<>(
        op,
        Sums.FRACTION,
        (batch, givenWeights) -> {
          Tensor scores = checkedScores(op, batch.values(), k);
          Tensor isRight = marks(op, scores, labelRows(op, scores, batch.targets()));
          Tensor isHit = isRight.takeAlongAxis(scores.topK(k).indices(), -1);
          Tensor hits = isHit.sum(-1);
          Tensor weights = Operands.weights(op, givenWeights, hits);
          Tensor chances = among.apply(isHit, isRight).sum(-1);
          return Tally.of(Sums.fraction(weights.mul(hits), weights.mul(chances)), scores);
        },
        Sums::quotient);
  }

  private static Tensor checkedScores(String op, Tensor scores, long k) {
    long classes = Dispatch.usable(op, scores).rank() == 0 ? 0 : scores.shape().size(-1);
    String rule = "need a last axis of at least " + k + " classes";
    if (classes >= 0 && classes < k) {
      throw new InvalidShapeException(
          "%s: the predictions %s %s.".formatted(op, scores.shape(), rule));
    }
    return RuntimeCheck.that(
        op, Size.of(scores, -1).tensor().ge(k), "the predictions " + rule, scores);
  }

  /** Returns targets with a last axis that lists each example's labels. */
  private static Tensor labelRows(String op, Tensor scores, Tensor targets) {
    Tensor labels = classes(op, "target", Dispatch.usable(op, targets));
    labels = labels.rank() < scores.rank() ? labels.expandDims(-1) : labels;
    Shape examples = scores.shape().slice(0, scores.rank() - 1);
    if (!labels.shape().isCompatibleWith(examples.append(-1))) {
      throw new InvalidShapeException(
          "%s: the predictions %s take targets of %s or %s, not %s."
              .formatted(op, scores.shape(), examples, examples.append(-1), targets.shape()));
    }
    Tensor same = labels.shapeTensor().eq(scores.shapeTensor()).get(":-1");
    return RuntimeCheck.that(op, same, "each example needs its own targets", labels);
  }

  /** Marks each example's labels, in the scores' shape. A negative label marks nothing. */
  private static Tensor marks(String op, Tensor scores, Tensor labels) {
    Size classes = Size.of(scores, -1);
    Size examples = Sizes.product(Sizes.of(scores).subList(0, scores.rank() - 1));
    Tensor rows = labels.reshape(Sizes.vector(List.of(examples, Size.of(labels, -1))));
    Tensor counts =
        Sums.table(
            arange(examples.tensor()).expandDims(1),
            new InRange(op, "target").apply(rows.maximum(0), classes),
            rows.ge(0).cast(FLOAT64),
            examples,
            classes);
    return counts.gt(0).reshape(scores.shapeTensor());
  }

  private static Tensor classes(String op, String role, Tensor labels) {
    if (labels.dtype() != BOOL && !labels.dtype().isInteger()) {
      throw new IllegalArgumentException(
          "%s: each %s must be a class's number, but they are %s. Take the argmax, or cast them to INT64."
              .formatted(op, role, Spec.of(labels)));
    }
    return labels.cast(INT64);
  }

  private static Size countOf(Tensor labels) {
    return Size.of(concat(List.of(labels.flatten(), tensor(new long[] {-1})), 0).max().add(1));
  }
}
