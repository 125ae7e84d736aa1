package dev.balboa.nn;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.image.ColourSpaces;
import dev.balboa.internal.ops.image.CropAndResize;
import dev.balboa.internal.ops.image.NonMaxSuppression;
import dev.balboa.internal.ops.image.Resize;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import java.util.function.UnaryOperator;

/**
 * Functions on images, which are {@code [batch, height, width, channels]}, and on boxes, which are
 * {@code [top, left, bottom, right]}. Integers become floats wherever pixels are mixed.
 *
 * {@snippet :
 * Tensor small = Images.resize(photos, 224, 224, Resampling.AREA);
 * }
 */
public final class Images {
  private Images() {}

  /** Stretches images to a new size. The old and the new have the same outer edges. */
  public static Tensor resize(Tensor images, long height, long width, Resampling resampling) {
    Resize.Method method = Resize.Method.valueOf(resampling.name());
    UnaryOperator<Tensor> stretch =
        x -> {
          // Places rounded to float32 would move the other methods by whole steps.
          DType precision = resampling == Resampling.BILINEAR ? x.dtype() : DType.FLOAT64;
          return new Resize("resize", method, Resize.Grid.HALF_PIXEL, precision)
              .apply(x, Size.of(height), Size.of(width));
        };
    return resampling == Resampling.NEAREST
        ? stretch.apply(images)
        : Arguments.widened("resize", images, stretch);
  }

  /**
   * Cuts boxes out of images and resizes them bilinearly, giving {@code [box, height, width,
   * channels]}. What lies beyond an image is 0. The gradient reaches the boxes too.
   *
   * @param boxes {@code [box, 4]}, where 0 is the centre of an image's first pixel and 1 that of
   *     its last
   * @param imageNumbers for each box, its image's position in the batch
   * @throws IndexOutOfBoundsException if one of those is not in the batch
   */
  public static Tensor cropAndResize(
      Tensor images, Tensor boxes, Tensor imageNumbers, long height, long width) {
    String op = "cropAndResize";
    CropAndResize crops = new CropAndResize(op, /* nearest= */ false, 0);
    Dispatch.usable(op, boxes);
    return Arguments.widened(
        op,
        images,
        x -> crops.apply(x, boxes.cast(x.dtype()), imageNumbers, Size.of(height), Size.of(width)));
  }

  /**
   * Picks boxes by falling score, skipping any that overlaps an earlier pick too much, and returns
   * their int64 positions. A score of NaN or -inf is never picked.
   *
   * {@snippet :
   * Tensor found = boxes.take(Images.nonMaxSuppression(boxes, scores, 100, 0.5), 0);
   * }
   *
   * @param boxes {@code [box, 4]}, in any unit
   * @param limit the most picks
   * @param overlap the largest intersection over union that is allowed, from 0 to 1
   */
  public static Tensor nonMaxSuppression(Tensor boxes, Tensor scores, int limit, double overlap) {
    String op = "nonMaxSuppression";
    Tensor[] picks =
        new NonMaxSuppression(op)
            .apply(
                nearOrigin(Dispatch.usable(op, boxes)),
                ranking(Dispatch.usable(op, scores)),
                Balboa.tensor(limit),
                Balboa.tensor(Arguments.fraction(op, "overlap", overlap)),
                Balboa.tensor(Float.NEGATIVE_INFINITY),
                Balboa.tensor(0f));
    return picks[0].cast(DType.INT64);
  }

  /** Boxes are compared in float32, where map coordinates would lose their sizes. */
  private static Tensor nearOrigin(Tensor boxes) {
    if (boxes.dtype().canCast(DType.FLOAT32) || !boxes.shape().isCompatibleWith(Shape.of(-1, 4))) {
      return boxes;
    }
    Tensor corners = boxes.cast(DType.FLOAT64);
    Tensor middle = corners.get(":, :2").nanMedian(0).tile(2);
    return corners.sub(Balboa.where(middle.isFinite(), middle, 0));
  }

  /** Returns float32 scores in the same order, which rounding alone might not keep. */
  private static Tensor ranking(Tensor scores) {
    if (scores.dtype().canCast(DType.FLOAT32) || scores.rank() != 1) {
      return scores.cast(DType.FLOAT32);
    }
    Tensor ranks = scores.sort().searchSorted(scores).cast(DType.FLOAT32);
    return Balboa.where(scores.gt(Double.NEGATIVE_INFINITY), ranks, Double.NaN);
  }

  /** Turns {@code [..., 3]} of red, green and blue into hue (from 0 to 1), saturation and value. */
  public static Tensor rgbToHsv(Tensor pixels) {
    return Arguments.widened("rgbToHsv", pixels, x -> ColourSpaces.toHsv("rgbToHsv", x));
  }

  /** Undoes {@link #rgbToHsv}. */
  public static Tensor hsvToRgb(Tensor pixels) {
    return Arguments.widened("hsvToRgb", pixels, x -> ColourSpaces.toRgb("hsvToRgb", x));
  }
}
