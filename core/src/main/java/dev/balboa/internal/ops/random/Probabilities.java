package dev.balboa.internal.ops.random;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Dispatch;

/** Checks the probabilities, weights and logits that users pass to a draw. */
public final class Probabilities {
  private Probabilities() {}

  /** Returns probabilities that can be used only if each lies from 0 to 1. */
  public static Tensor checkedProbabilities(String op, Tensor probabilities) {
    Tensor values = Dispatch.usable(op, probabilities);
    Tensor valid = values.ge(0).logicalAnd(values.le(1));
    return RuntimeCheck.that(op, valid, "each probability must be from 0 to 1", values);
  }

  /** Returns logits that can be used only if each row along the last axis is a distribution. */
  public static Tensor checkedLogits(String op, Tensor logits) {
    Tensor values = Dispatch.usable(op, logits);
    if (values.rank() == 0 || values.shape().size(-1) == 0) {
      throw new InvalidShapeException(
          "%s: the logits %s need a last axis with a class or more.".formatted(op, values.shape()));
    }
    String rule = "each row needs a finite logit, and none of NaN or +inf";
    return RuntimeCheck.that(op, values.max(-1).isFinite(), rule, values);
  }

  /** Returns the weights of a population as float64, or throws if fewer than needed are above 0. */
  public static Tensor checkedWeights(String op, Tensor weights, long population, long needed) {
    Tensor values = Dispatch.usable(op, weights).cast(FLOAT64);
    if (!values.shape().equals(Shape.vector(population))) {
      throw new InvalidShapeException(
          "%s: the probabilities %s must be a vector with one for each of the %s items."
              .formatted(op, values.shape(), population));
    }
    Tensor valid = values.ge(0).logicalAnd(values.isFinite());
    values = RuntimeCheck.that(op, valid, "each probability must be finite and 0 or more", values);
    String rule = "at least " + needed + " of the probabilities must be above 0";
    return RuntimeCheck.that(op, values.gt(0).sum().ge(needed), rule, values);
  }
}
