package dev.balboa.internal.ops.window;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.PoolKernel;
import dev.balboa.internal.cpu.window.PoolStep;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Max or average pooling, and their gradients. The first input is always the image.
 *
 * @param name the user's op
 * @param step what is computed
 * @param sizes the window's size along each spatial axis
 * @param slides how it moves along each
 */
public record Pool(String name, PoolStep step, List<Integer> sizes, List<SlidingWindow> slides)
    implements Placing.Simple {
  /** Far more cells than any real window has, and few enough to list. */
  private static final long MOST_CELLS = 1 << 26;

  /** Promotes the image and calls the op. */
  public Tensor apply(Tensor image) {
    return call(Dispatch.usable(name, image).cast(Types.floating(image.dtype())));
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Tensor image = inputs[0];
    Shape pooled = pooledShape(image);
    if (inputs.length > 1) {
      inputs[1].shape().assertIsCompatibleWith(step.isBackward() ? pooled : image.shape());
    }
    return new Spec(image.dtype(), step.isBackward() ? image.shape() : pooled);
  }

  private Shape pooledShape(Tensor image) {
    if (image.rank() != sizes.size() + 2) {
      throw refusal(
          image, "it must have rank " + (sizes.size() + 2) + ": [batch, spatial..., channels]");
    }
    if (sizes.stream().mapToDouble(size -> size).reduce(1, (a, b) -> a * b) > MOST_CELLS) {
      throw refusal(image, "a window may have at most 2^26 cells");
    }
    long[] pooled = image.shape().toArray();
    for (int axis = 0; axis < sizes.size(); axis++) {
      if (!slides.get(axis).fits(pooled[axis + 1], sizes.get(axis))) {
        throw refusal(image, "the window is larger than the input. Use Padding.SAME");
      }
      pooled[axis + 1] = slides.get(axis).output(pooled[axis + 1], sizes.get(axis));
    }
    return Shape.of(pooled);
  }

  private InvalidShapeException refusal(Tensor image, String reason) {
    return new InvalidShapeException(
        "%s: cannot pool %s in windows of %s: %s.".formatted(name, Spec.of(image), sizes, reason));
  }

  @Override
  public void runInto(Dense result, Dense[] inputs) {
    PoolKernel.run(step, sizes, slides, inputs, result);
  }

  @Override
  public @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    if (input < inputs.length - 1) {
      return null; // The image only picks the winners, or gives the shape.
    }
    return switch (step) {
      case MAX, AT_MAX -> with(PoolStep.MAX_GRADIENT).call(inputs[0], upstream);
      case MAX_GRADIENT -> with(PoolStep.AT_MAX).call(inputs[0], upstream);
      case AVERAGE -> with(PoolStep.AVERAGE_GRADIENT).call(inputs[0], upstream);
      case AVERAGE_GRADIENT -> with(PoolStep.AVERAGE).call(upstream);
    };
  }

  private Pool with(PoolStep other) {
    return new Pool(name, other, sizes, slides);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor[] images = Stacks.all(count, inputs);
    Arrays.setAll(images, i -> Stacks.join(images[i], 0));
    return Mapped.rows(Stacks.split(call(images), 0, count, Stacks.rowSizes(inputs[0]).getFirst()));
  }
}
