package dev.balboa.internal.ops.image;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.List;

/** What the functions on images share. */
final class Pixels {
  private static final String NOT_EMPTY = "heights and widths must be above 0";

  private Pixels() {}

  static void requireImages(String op, Tensor images) {
    requireShape(op, "images", images, "[batch, height, width, channels]", Shape.unknown(4));
  }

  /** Throws unless an operand can have a shape, which the message gives in words. */
  static void requireShape(String op, String role, Tensor operand, String words, Shape shape) {
    if (!Dispatch.usable(op, operand).shape().isCompatibleWith(shape)) {
      throw new InvalidShapeException(
          "%s: the %s must be %s, not %s.".formatted(op, role, words, operand.shape()));
    }
  }

  /** Goes a fraction of the way from some values to others. */
  static Tensor mix(Tensor from, Tensor to, Tensor fraction) {
    return from.add(to.sub(from).mul(fraction));
  }

  /** Returns the spec of so many float32 images, given their int64 height and width. */
  static Spec resized(String op, Shape images, long count, Tensor heightAndWidth) {
    Shape sizes = Sizes.shape(op, heightAndWidth);
    if (images.size(1) == 0 || images.size(2) == 0 || sizes.size(0) == 0 || sizes.size(1) == 0) {
      throw new InvalidShapeException(
          "%s: %s, so %s cannot become %s.".formatted(op, NOT_EMPTY, images, sizes));
    }
    return new Spec(DType.FLOAT32, Shape.of(count, sizes.size(0), sizes.size(1), images.size(3)));
  }

  /** Returns images that can be used only if they, and a new height and width, are not empty. */
  static Tensor notEmpty(String op, Tensor images, Size height, Size width) {
    Tensor sizes = Sizes.vector(List.of(Size.of(images, 1), Size.of(images, 2), height, width));
    return RuntimeCheck.that(op, sizes.gt(0), NOT_EMPTY, images);
  }
}
