package dev.balboa.internal.random;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;

/** Checks the probabilities, weights and logits that users pass to a draw. */
public final class Chances {
  private Chances() {}

  /** Throws unless every element lies from 0 to 1. */
  public static void requireProbabilities(String op, Tensor probabilities) {
    Tensor values = Dispatch.values(op, probabilities);
    require(values.ge(0).logicalAnd(values.le(1)), op, "each probability must be from 0 to 1");
  }

  /** Throws unless each row along the last axis is a distribution. */
  public static void requireLogits(String op, Tensor logits) {
    Tensor values = Dispatch.values(op, logits);
    if (values.rank() == 0 || values.size(-1) == 0) {
      throw new InvalidShapeException(
          "%s: the logits %s need a last axis with a class or more.".formatted(op, values.shape()));
    }
    require(
        values.max(-1).isFinite(), op, "each row needs a finite logit, and none of NaN or +inf");
  }

  /** Returns the weights of a population as float64, or throws if fewer than needed are above 0. */
  public static Tensor checkedWeights(String op, Tensor weights, long population, long needed) {
    Tensor values = Dispatch.values(op, weights).cast(FLOAT64);
    if (!values.shape().equals(Shape.vector(population))) {
      throw new InvalidShapeException(
          "%s: the probabilities %s must be a vector with one for each of the %s items."
              .formatted(op, values.shape(), population));
    }
    require(
        values.ge(0).logicalAnd(values.isFinite()),
        op,
        "each probability must be finite and 0 or more");
    require(
        values.gt(0).sum().ge(needed),
        op,
        "at least " + needed + " of the probabilities must be above 0");
    return values;
  }

  private static void require(Tensor condition, String op, String rule) {
    if (condition.all().item() == 0) {
      throw new IllegalArgumentException(op + ": " + rule + ".");
    }
  }
}
