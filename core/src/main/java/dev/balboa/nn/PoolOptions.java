package dev.balboa.nn;

import dev.balboa.internal.cpu.window.PoolStep;
import dev.balboa.internal.ops.window.Pool;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A pooling window and how it moves. Options are immutable: each method returns a changed copy.
 *
 * {@snippet :
 * Nn.maxPool2d(images, PoolOptions.of(3).strides(2).padding(Padding.SAME))
 * }
 */
public final class PoolOptions {
  private final List<Integer> sizes;
  private final int[] strides;
  private final Padding padding;

  private PoolOptions(List<Integer> sizes, int[] strides, Padding padding) {
    this.sizes = sizes;
    this.strides = strides.clone();
    this.padding = Objects.requireNonNull(padding, "padding");
    PerAxis.atLeast(1, "strides", strides);
  }

  /**
   * Returns windows that lie side by side, with no padding.
   *
   * @param sizes one size for all spatial axes, or one for each
   */
  public static PoolOptions of(int... sizes) {
    return new PoolOptions(PerAxis.atLeast(1, "window", sizes), sizes, Padding.VALID);
  }

  /** Sets the distance between windows: one for all spatial axes, or one for each. */
  public PoolOptions strides(int... strides) {
    return new PoolOptions(sizes, strides, padding);
  }

  /** Sets the padding, which never wins a maximum and never counts in an average. */
  public PoolOptions padding(Padding padding) {
    return new PoolOptions(sizes, strides, padding);
  }

  Pool op(String name, PoolStep step, int axes) {
    List<Integer> window = PerAxis.expand(name, "window", sizes, axes);
    return new Pool(
        name, step, window, ConvOptions.of(padding).strides(strides).slides(name, axes));
  }

  @Override
  public String toString() {
    return "PoolOptions[window=%s, strides=%s, padding=%s]"
        .formatted(sizes, Arrays.toString(strides), padding);
  }
}
