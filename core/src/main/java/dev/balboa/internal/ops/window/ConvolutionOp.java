package dev.balboa.internal.ops.window;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.cpu.window.ConvolutionKernel;
import dev.balboa.internal.cpu.window.ConvolutionPass;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.matmul.SumsOfProducts;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.List;

/**
 * A convolution, or one of its two gradients. Each is linear in both operands, so the gradients of
 * any of the three are the other two.
 *
 * <p>The inputs are always the image, the filter and, but for the forward pass, the output's
 * gradient. A gradient pass takes the int64 sizes of the operand that it computes, in its place.
 *
 * @param name the user's op
 * @param pass which of the three
 * @param slides how the filter moves along each spatial axis
 * @param groups the number of independent runs of channels
 */
public record ConvolutionOp(
    String name, ConvolutionPass pass, List<SlidingWindow> slides, int groups)
    implements SimpleOp, Epilogue.Host {
  /** Promotes the operands and calls the forward pass. */
  public static Tensor apply(
      String op, Tensor image, Tensor filter, List<SlidingWindow> slides, int groups) {
    DType type = typeOf(op, image, filter);
    return new ConvolutionOp(op, ConvolutionPass.FORWARD, slides, groups)
        .call(image.cast(type), filter.cast(type));
  }

  static DType typeOf(String op, Tensor image, Tensor filter) {
    return Types.floating(
        Types.promote(Dispatch.usable(op, image).dtype(), Dispatch.usable(op, filter).dtype()));
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Shape image = imageShape(inputs);
    Shape filter = filterShape(inputs);
    Shape output = outputShape(image, filter);
    if (pass == ConvolutionPass.FORWARD) {
      return new Spec(inputs[0].dtype(), output);
    }
    if (!output.isCompatibleWith(inputs[2].shape())) {
      throw refusal(image, filter, "that gives " + output + ", not " + inputs[2].shape());
    }
    return new Spec(inputs[2].dtype(), pass == ConvolutionPass.INPUT_GRADIENT ? image : filter);
  }

  private Shape imageShape(Tensor[] inputs) {
    return pass == ConvolutionPass.INPUT_GRADIENT
        ? Sizes.shape(name, inputs[0])
        : inputs[0].shape();
  }

  private Shape filterShape(Tensor[] inputs) {
    return pass == ConvolutionPass.FILTER_GRADIENT
        ? Sizes.shape(name, inputs[1])
        : inputs[1].shape();
  }

  private Shape outputShape(Shape image, Shape filter) {
    checkChannels(image, filter);
    long[] sizes = image.toArray();
    double cells = 1;
    for (int axis = 0; axis < slides.size(); axis++) {
      SlidingWindow slide = slides.get(axis);
      cells *= (double) Math.abs(filter.size(axis));
      if (cells == 0 || cells > Integer.MAX_VALUE) {
        throw refusal(
            image,
            filter,
            "the filter's spatial sizes must be from 1 to 2^31 - 1, and so must their product");
      }
      if (!slide.fits(sizes[axis + 1], filter.size(axis))) {
        throw refusal(image, filter, "the filter is larger than the input. Use Padding.SAME");
      }
      sizes[axis + 1] = slide.output(sizes[axis + 1], filter.size(axis));
    }
    sizes[sizes.length - 1] = filter.size(-1);
    return Shape.of(sizes);
  }

  private void checkChannels(Shape image, Shape filter) {
    int rank = slides.size() + 2;
    if (image.rank() != rank || filter.rank() != rank) {
      throw refusal(
          image,
          filter,
          "both must have rank "
              + rank
              + ": [batch, spatial..., channels] and [spatial..., in, out]");
    }
    long channels = image.size(-1);
    if (channels >= 0
        && filter.size(-2) >= 0
        && (channels % groups != 0 || channels / groups != filter.size(-2))) {
      String each = groups == 1 ? "" : " for each of " + groups + " groups";
      throw refusal(
          image,
          filter,
          "the input has %s channels, but the filter takes %s%s. Channels come last"
              .formatted(channels, filter.size(-2), each));
    }
    if (filter.size(-1) > 0 && filter.size(-1) % groups != 0) {
      throw refusal(image, filter, groups + " groups do not divide the output channels");
    }
  }

  private InvalidShapeException refusal(Shape image, Shape filter, String reason) {
    return new InvalidShapeException(
        "%s: cannot convolve %s with the filter %s: %s.".formatted(name, image, filter, reason));
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    if (pass != ConvolutionPass.FILTER_GRADIENT) {
      return convolve(inputs, spec);
    }
    return SumsOfProducts.skippingZeros(
        (g, image) -> convolve(new Dense[] {(Dense) image, inputs[1], (Dense) g}, spec),
        inputs[2],
        inputs[0]);
  }

  private Dense convolve(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    runInto(result, inputs, Epilogue.NONE);
    return result;
  }

  /** Returns whether this is the convolution itself, which alone takes an epilogue. */
  public boolean isForward() {
    return pass == ConvolutionPass.FORWARD;
  }

  @Override
  public void runInto(Dense result, Dense[] inputs, Epilogue epilogue) {
    new ConvolutionKernel(pass, imageShape(inputs), filterShape(inputs), slides, groups)
        .run(result, inputs, epilogue);
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    Tensor image = pass == ConvolutionPass.INPUT_GRADIENT ? upstream : inputs[0];
    Tensor filter = pass == ConvolutionPass.FILTER_GRADIENT ? upstream : inputs[1];
    Tensor output = pass == ConvolutionPass.FORWARD ? upstream : inputs[2];
    return switch (input) {
      case 0 -> with(ConvolutionPass.INPUT_GRADIENT).call(image.shapeTensor(), filter, output);
      case 1 -> with(ConvolutionPass.FILTER_GRADIENT).call(image, filter.shapeTensor(), output);
      default -> with(ConvolutionPass.FORWARD).call(image, filter);
    };
  }

  private ConvolutionOp with(ConvolutionPass other) {
    return new ConvolutionOp(name, other, slides, groups);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(new ConvolutionBatching(this, count).apply(inputs));
  }
}
