package dev.balboa.internal.ops.image;

import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.image.NonMaxSuppressionKernel;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import org.jspecify.annotations.Nullable;

/**
 * Non-maximum suppression. The results are the int32 numbers of the boxes that stay, best first,
 * and their scores. Only a run can tell how many there are.
 *
 * <p>The inputs are the boxes, their scores, the int32 limit on the count, and the three scalars of
 * {@link NonMaxSuppressionKernel.Rule}. All floats are float32, or all float16.
 *
 * @param name the user's op
 */
public record NonMaxSuppression(String name) implements Op {
  /** Calls the op. */
  public Tensor[] apply(
      Tensor boxes, Tensor scores, Tensor limit, Tensor overlap, Tensor leastScore, Tensor sigma) {
    DType type = scores.dtype() == DType.FLOAT16 ? DType.FLOAT16 : FLOAT32;
    return Dispatch.callAll(
        this,
        boxes.cast(type),
        scores.cast(type),
        limit.cast(INT32),
        overlap.cast(type),
        leastScore.cast(type),
        sigma.cast(type));
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Pixels.requireShape(name, "boxes", inputs[0], "[count, 4]", Shape.of(-1, 4));
    Shape perBox = Shape.of(inputs[0].shape().size(0));
    Pixels.requireShape(name, "scores", inputs[1], "one for each box", perBox);
    for (int i = 2; i < inputs.length; i++) {
      Pixels.requireShape(name, "limit and thresholds", inputs[i], "scalars", Shape.scalar());
    }
    return new Spec[] {
      new Spec(INT32, Shape.unknown(1)), new Spec(inputs[1].dtype(), Shape.unknown(1))
    };
  }

  @Override
  public Dense[] runAll(Dense[] inputs, Spec[] results) {
    long limit = inputs[2].getLong();
    NonMaxSuppressionKernel.Rule rule =
        new NonMaxSuppressionKernel.Rule(
            (float) inputs[3].item(), (float) inputs[4].item(), (float) inputs[5].item());
    if (limit < 0 || !(rule.overlap() >= 0 && rule.overlap() <= 1 && rule.sigma() >= 0)) {
      throw new IllegalArgumentException(
          "%s: the limit %s and the sigma %s must be 0 or more, and the overlap %s from 0 to 1."
              .formatted(name, limit, rule.sigma(), rule.overlap()));
    }
    DType type = inputs[1].dtype();
    float[] scores = inputs[1].toFloatArray();
    int[] kept =
        new NonMaxSuppressionKernel(inputs[0].toFloatArray(), scores, type, rule).select(limit);
    float[] keptScores = new float[kept.length];
    for (int i = 0; i < kept.length; i++) {
      keptScores[i] = scores[kept[i]];
    }
    return new Dense[] {(Dense) Balboa.tensor(kept), (Dense) Balboa.tensor(keptScores).cast(type)};
  }

  @Override
  public @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    return new Tensor[inputs.length];
  }

  @Override
  public Mapped[] batchAll(Size count, Mapped[] inputs) {
    throw Stacks.ragged(name);
  }
}
