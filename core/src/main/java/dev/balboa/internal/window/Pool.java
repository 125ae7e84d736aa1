package dev.balboa.internal.window;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.ffi.PoolingShape;
import dev.balboa.ffi.WindowAxis;
import dev.balboa.internal.batching.Stacks;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import java.util.ArrayList;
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
public record Pool(String name, Step step, List<Integer> sizes, List<Slide> slides)
    implements SimpleOp {
  /** Far more cells than any real window has, and few enough to list. */
  private static final long MOST_CELLS = 1 << 26;

  /** What a pooling op computes. A window's winner is its first NaN, or else its first maximum. */
  public enum Step {
    /** Each window's winner. */
    MAX,
    /** The second input, with each window's value added at its winner. */
    MAX_GRADIENT,
    /** The second input, which has the image's shape, at each window's winner. */
    AT_MAX,
    /** Each window's mean, which leaves the padding out. */
    AVERAGE,
    /** The second input, with each window's value shared among its cells. */
    AVERAGE_GRADIENT;

    boolean isBackward() {
      return this == MAX_GRADIENT || this == AVERAGE_GRADIENT;
    }

    boolean findsWinners() {
      return this != AVERAGE && this != AVERAGE_GRADIENT;
    }
  }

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
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    Shape shape = inputs[0].shape();
    if (shape.numElements() == 0) {
      return result;
    }
    List<WindowAxis> axes = new ArrayList<>();
    for (int axis = 0; axis < sizes.size(); axis++) {
      axes.add(slides.get(axis).over(shape.size(axis + 1), sizes.get(axis)));
    }
    DType type = Types.working(spec.dtype());
    try (Workspace work = new Workspace()) {
      Floats values = new Floats(type, work.contiguous(inputs[inputs.length - 1], type));
      Floats image =
          inputs.length > 1 && step.findsWinners()
              ? new Floats(type, work.contiguous(inputs[0], type))
              : values;
      new PoolKernel(step, new PoolingShape(shape.size(0), shape.size(-1), axes))
          .run(image, values, new Floats(type, work.output(result, type)));
    }
    return result;
  }

  @Override
  public @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    if (input < inputs.length - 1) {
      return null; // The image only picks the winners, or gives the shape.
    }
    return switch (step) {
      case MAX, AT_MAX -> with(Step.MAX_GRADIENT).call(inputs[0], upstream);
      case MAX_GRADIENT -> with(Step.AT_MAX).call(inputs[0], upstream);
      case AVERAGE -> with(Step.AVERAGE_GRADIENT).call(inputs[0], upstream);
      case AVERAGE_GRADIENT -> with(Step.AVERAGE).call(upstream);
    };
  }

  private Pool with(Step other) {
    return new Pool(name, other, sizes, slides);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor[] images = Stacks.all(count, inputs);
    Arrays.setAll(images, i -> Stacks.join(images[i], 0));
    return Mapped.rows(Stacks.split(call(images), 0, count, Stacks.rowSizes(inputs[0]).getFirst()));
  }

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    Port image = graph.widen(inputs[0]);
    Port values = inputs.length > 1 ? graph.widen(inputs[1]) : image;
    graph.require().someChannels(image.shape().size(-1));
    Port output = new PoolExport(graph, sizes, slides).write(step, image, values);
    return step.isBackward()
        ? output
        : WindowNodes.checkFit(graph, slides, output.withShape(result.shape()));
  }
}
