package dev.balboa.internal.ops.image;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Balboa;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Size;
import java.util.List;

/** Colour spaces, for floats whose last axis holds three channels. A hue runs from 0 to 1. */
public final class ColourSpaces {
  private ColourSpaces() {}

  /** Turns red, green and blue into hue, saturation and value. */
  public static Tensor toHsv(String op, Tensor rgb) {
    Tensor value = checked(op, rgb).max(keepDims(-1));
    Tensor range = value.sub(rgb.min(keepDims(-1)));
    Tensor saturation = where(value.gt(0), range.div(where(value.gt(0), value, 1)), 0);
    return Balboa.concat(List.of(hue(rgb, value, range), saturation, value), -1);
  }

  /** Turns hue, saturation and value into red, green and blue. */
  public static Tensor toRgb(String op, Tensor hsv) {
    Tensor saturation = channel(checked(op, hsv), 1);
    return Balboa.sub(1, saturation)
        .add(saturation.mul(pure(channel(hsv, 0))))
        .mul(channel(hsv, 2));
  }

  /** Rounds at the same steps as TensorFlow, for {@link Adjustments}. */
  private static Tensor hue(Tensor rgb, Tensor high, Tensor range) {
    Tensor red = channel(rgb, 0);
    Tensor green = channel(rgb, 1);
    Tensor blue = channel(rgb, 2);
    Tensor slope = where(range.gt(0), range, 1).mul(6).reciprocal();
    Tensor nearGreen = Cast.forGuardDigits(FLOAT64, blue.sub(red).mul(slope)).add(1 / 3.0);
    Tensor nearBlue = Cast.forGuardDigits(FLOAT64, red.sub(green).mul(slope)).add(2 / 3.0);
    Tensor others = Cast.forGuardDigits(rgb.dtype(), where(green.eq(high), nearGreen, nearBlue));
    Tensor hue = where(red.eq(high), green.sub(blue).mul(slope), others);
    return where(hue.lt(0), hue.add(1), hue);
  }

  /** Returns the brightest and most saturated colour of each hue. */
  private static Tensor pure(Tensor hue) {
    Tensor sixths = hue.mul(6);
    Tensor red = sixths.sub(3).abs().sub(1);
    Tensor green = Balboa.sub(2, sixths.sub(2).abs());
    Tensor blue = Balboa.sub(2, sixths.sub(4).abs());
    return Balboa.concat(List.of(red, green, blue), -1).clip(0, 1);
  }

  static Tensor channel(Tensor pixels, int number) {
    return DynamicSlice.along(pixels, pixels.rank() - 1, Size.of(number), Size.of(1));
  }

  static Tensor checked(String op, Tensor pixels) {
    Shape shape = Shape.unknown(Math.max(pixels.rank() - 1, 0)).append(3);
    Pixels.requireShape(op, "pixels", pixels, "[..., 3]", shape);
    return pixels;
  }
}
