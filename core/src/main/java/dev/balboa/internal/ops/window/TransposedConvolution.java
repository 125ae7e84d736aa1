package dev.balboa.internal.ops.window;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.ConvolutionPass;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.ArrayList;
import java.util.List;

/** A convolution's input gradient, used as a layer. */
public final class TransposedConvolution {
  private TransposedConvolution() {}

  /**
   * Promotes the operands, settles the output's sizes and calls the op.
   *
   * @param outputSizes the spatial sizes, or none for the usual ones
   */
  public static Tensor apply(
      String op,
      Tensor x,
      Tensor filter,
      List<SlidingWindow> slides,
      int groups,
      List<Long> outputSizes) {
    DType type = ConvolutionOp.typeOf(op, x, filter);
    checkChannels(op, x, filter, slides.size() + 2);
    List<Size> sizes = new ArrayList<>(List.of(Size.of(x, 0)));
    for (int axis = 0; axis < slides.size(); axis++) {
      SlidingWindow slide = slides.get(axis);
      Size size =
          outputSizes.isEmpty()
              ? slide.inputFor(Size.of(x, axis + 1), Size.of(filter, axis))
              : Size.of(outputSizes.get(axis));
      if (size.isKnown()) {
        checkSize(op, x, filter, slide, axis, size.value());
      }
      sizes.add(size);
    }
    sizes.add(Size.of(filter, filter.rank() - 2).times(Size.of(groups)));
    return new ConvolutionOp(op, ConvolutionPass.INPUT_GRADIENT, slides, groups)
        .call(Sizes.vector(sizes), filter.cast(type), x.cast(type));
  }

  private static void checkChannels(String op, Tensor x, Tensor filter, int rank) {
    if (x.rank() != rank
        || filter.rank() != rank
        || !Shape.of(x.shape().size(-1)).isCompatibleWith(Shape.of(filter.shape().size(-1)))) {
      throw refusal(
          op,
          x,
          filter,
          "they must be [batch, spatial..., in] and [spatial..., out, in], of rank " + rank);
    }
  }

  private static void checkSize(
      String op, Tensor x, Tensor filter, SlidingWindow slide, int axis, long size) {
    long windows = x.shape().size(axis + 1);
    long window = filter.shape().size(axis);
    if (size < 0) {
      throw refusal(op, x, filter, "the padding is larger than the output");
    }
    if (windows >= 0
        && window > 0
        && !(slide.fits(size, window) && slide.output(size, window) == windows)) {
      long usual = slide.inputFor(Size.of(windows), Size.of(window)).value();
      long least = slide.same() ? usual - slide.stride() + 1 : usual;
      throw refusal(
          op,
          x,
          filter,
          "the output's size along axis %s must be from %s to %s, not %s"
              .formatted(axis + 1, least, least + slide.stride() - 1, size));
    }
  }

  private static InvalidShapeException refusal(String op, Tensor x, Tensor filter, String reason) {
    return new InvalidShapeException(
        "%s: cannot spread %s with the filter %s: %s."
            .formatted(op, x.shape(), filter.shape(), reason));
  }
}
