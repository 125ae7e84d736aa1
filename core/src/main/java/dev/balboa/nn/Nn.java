package dev.balboa.nn;

import dev.balboa.Tensor;
import dev.balboa.internal.window.Convolve;
import dev.balboa.internal.window.Pool;

/**
 * Layers of neural networks. Images are {@code [batch, height, width, channels]}, and filters
 * {@code [height, width, in, out]}. Integers become floats.
 *
 * {@snippet :
 * Tensor features = Nn.maxPool2d(Nn.conv2d(images, filter, Padding.SAME).relu(), 2);
 * }
 */
public final class Nn {
  private Nn() {}

  /** Slides a filter over images, one cell at a time. The filter is not flipped. */
  public static Tensor conv2d(Tensor images, Tensor filter, Padding padding) {
    return conv2d(images, filter, ConvOptions.of(padding));
  }

  /** Slides a filter over images. The filter is not flipped. */
  public static Tensor conv2d(Tensor images, Tensor filter, ConvOptions options) {
    return Convolve.apply("conv2d", images, filter, options.slides("conv2d", 2), 1);
  }

  /** Takes the maximum of square windows that lie side by side. */
  public static Tensor maxPool2d(Tensor images, int size) {
    return maxPool2d(images, PoolOptions.of(size));
  }

  /** Takes the maximum of each window, or NaN. The gradient goes to the first largest cell. */
  public static Tensor maxPool2d(Tensor images, PoolOptions options) {
    return options.op("maxPool2d", Pool.Step.MAX, 2).apply(images);
  }

  /** Takes the mean of square windows that lie side by side. */
  public static Tensor avgPool2d(Tensor images, int size) {
    return avgPool2d(images, PoolOptions.of(size));
  }

  /** Takes the mean of each window's cells that lie within the image. */
  public static Tensor avgPool2d(Tensor images, PoolOptions options) {
    return options.op("avgPool2d", Pool.Step.AVERAGE, 2).apply(images);
  }
}
