package dev.balboa.nn;

import dev.balboa.internal.window.Slide;
import java.util.List;
import java.util.Objects;

/**
 * How a filter moves. Options are immutable: each method returns a changed copy.
 *
 * {@snippet :
 * Nn.conv2d(images, filter, ConvOptions.of(Padding.SAME).strides(2))
 * }
 */
public final class ConvOptions {
  private final Padding padding;
  private final List<Integer> strides;

  private ConvOptions(Padding padding, List<Integer> strides) {
    this.padding = Objects.requireNonNull(padding, "padding");
    this.strides = strides;
  }

  /** Returns options with this padding and a stride of 1. */
  public static ConvOptions of(Padding padding) {
    return new ConvOptions(padding, List.of(1));
  }

  /** Sets the distance between windows: one for all spatial axes, or one for each. */
  public ConvOptions strides(int... strides) {
    return new ConvOptions(padding, PerAxis.positive("strides", strides));
  }

  List<Slide> slides(String op, int axes) {
    return PerAxis.expand(op, "strides", strides, axes).stream()
        .map(stride -> new Slide(stride, 1, padding == Padding.SAME, 0, 0))
        .toList();
  }

  @Override
  public String toString() {
    return "ConvOptions[padding=" + padding + ", strides=" + strides + "]";
  }
}
