package dev.balboa.ffi;

import java.util.List;
import java.util.stream.Stream;

/**
 * The sizes of a pooling. Data is dense and channels-last, {@code [batch, spatial..., channels]}.
 *
 * @param batch the number of images
 * @param channels the channels of both input and output
 * @param axes one to three spatial axes
 */
public record PoolingShape(long batch, long channels, List<WindowAxis> axes) {

  /** Copies the axes, and checks their number. */
  public PoolingShape {
    axes = WindowArrays.copyOfAxes(axes);
  }

  long[] inputSizes() {
    return WindowArrays.sizes(axes, WindowAxis::input, batch, channels);
  }

  long[] outputSizes() {
    return WindowArrays.sizes(axes, WindowAxis::output, batch, channels);
  }

  boolean isSupported() {
    return axes.stream().allMatch(axis -> axis.isSupported() && axis.alwaysMeetsInput())
        && Stream.of(inputSizes(), outputSizes(), WindowArrays.sizes(axes, WindowAxis::size))
            .allMatch(Descriptors::fits);
  }
}
