package dev.balboa.internal.ops.image;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.List;

/**
 * Changes the contrast, hue or saturation of float32 images. Each rounds at the same steps as
 * TensorFlow, since graphs often widen the result to float64, where a last bit shows.
 *
 * <p>The circle of hues has six sectors, and within each the channels keep their order.
 */
public final class Adjustments {
  /** For each sector, the places of red, green and blue in rising order. */
  private static final long[][] RANKS = {
    {2, 1, 0}, {1, 2, 0}, {0, 2, 1}, {0, 1, 2}, {1, 0, 2}, {2, 0, 1}
  };

  private Adjustments() {}

  /** Multiplies each distance from a channel's mean, in {@code [..., height, width, channels]}. */
  public static Tensor scaleContrast(Tensor images, Tensor factor) {
    Tensor mean = mean(images);
    return mulAdd(images.sub(mean), factor, mean);
  }

  /** Adds the second half of the pixels to the first, until one is left. */
  private static Tensor mean(Tensor images) {
    List<Size> sizes = Sizes.of(images);
    int axis = images.rank() - 3;
    Size count = sizes.remove(axis).times(sizes.remove(axis));
    if (!count.isKnown() || count.value() == 0) {
      return images.mean(keepDims(-3, -2));
    }
    sizes.add(axis, count);
    Tensor sums = Reshape.to(images, sizes);
    for (long left = count.value(); left > 1; left -= left / 2) {
      long[][] widths = new long[sums.rank()][2];
      widths[axis][1] = left % 2;
      List<Tensor> halves = (left % 2 == 0 ? sums : sums.pad(widths)).split(2, axis);
      sums = halves.get(0).add(halves.get(1));
    }
    return sums.mul(1f / (float) count.value()).expandDims(axis);
  }

  /** Moves each hue round the circle, and keeps each pixel's least and greatest channel. */
  public static Tensor turnHue(String op, Tensor rgb, Tensor turns) {
    Tensor sorted = ColourSpaces.checked(op, rgb).sort(-1);
    Tensor low = ColourSpaces.channel(sorted, 0);
    Tensor high = ColourSpaces.channel(sorted, 2);
    Tensor range = high.sub(low);
    Tensor share = ColourSpaces.channel(sorted, 1).sub(low).div(where(range.gt(0), range, 1));
    Tensor before = sector(rgb);
    Tensor hue = mulAdd(turns, Balboa.tensor(6f), before.add(rising(before, share))).remainder(6);
    Tensor after = hue.floor();
    return paint(after, low, mulAdd(rising(after, hue.sub(after)), range, low), high);
  }

  private static Tensor sector(Tensor rgb) {
    Tensor red = ColourSpaces.channel(rgb, 0);
    Tensor green = ColourSpaces.channel(rgb, 1);
    Tensor blue = ColourSpaces.channel(rgb, 2);
    Tensor greener = where(blue.lt(red), 1, where(blue.gt(green), 3, 2));
    Tensor redder = where(blue.lt(green), 0, where(blue.gt(red), 4, 5));
    return where(red.lt(green), greener, redder).cast(rgb.dtype());
  }

  /** The middle channel rises through the even sectors, and falls through the odd ones. */
  private static Tensor rising(Tensor sector, Tensor share) {
    return where(sector.remainder(2).eq(0), share, Balboa.sub(1, share));
  }

  /** Multiplies each saturation, and keeps it from 0 to 1. */
  public static Tensor scaleSaturation(String op, Tensor rgb, Tensor factor) {
    Tensor hsv = ColourSpaces.toHsv(op, rgb);
    Tensor hue = ColourSpaces.channel(hsv, 0).mul(6);
    Tensor value = ColourSpaces.channel(hsv, 2);
    Tensor range = ColourSpaces.channel(hsv, 1).mul(factor).clip(0, 1).mul(value);
    Tensor low = value.sub(range);
    Tensor middle = range.mul(Balboa.sub(1, hue.remainder(2).sub(1).abs()));
    return paint(hue, low, middle.add(low), range.add(low));
  }

  private static Tensor paint(Tensor sector, Tensor low, Tensor middle, Tensor high) {
    Tensor ranks = Balboa.tensor(RANKS).take(sector.squeeze(-1).cast(INT64).remainder(6), 0);
    return where(ranks.eq(0), low, where(ranks.eq(1), middle, high));
  }

  /** Float64 stands in for a fused multiply-add. */
  private static Tensor mulAdd(Tensor a, Tensor b, Tensor c) {
    return a.cast(FLOAT64).mul(b).add(c).cast(c.dtype());
  }
}
