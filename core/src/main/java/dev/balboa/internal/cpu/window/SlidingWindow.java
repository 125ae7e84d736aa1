package dev.balboa.internal.cpu.window;

import dev.balboa.ffi.WindowAxis;
import dev.balboa.internal.tensor.Size;

/**
 * How a window moves along one spatial axis, whatever the sizes.
 *
 * @param stride the distance between windows
 * @param dilation the distance between a window's cells
 * @param same whether the padding is what gives {@code ceil(input / stride)} windows
 * @param before otherwise, the padding at the start
 * @param after otherwise, the padding at the end
 */
public record SlidingWindow(int stride, int dilation, boolean same, int before, int after) {
  /** Returns whether a window of some size fits an axis at least once, or may. */
  public boolean fits(long input, long size) {
    return same || input < 0 || size < 0 || input + before + after >= span(size);
  }

  /** Returns the number of windows, or -1 if that is unknown. */
  public long output(long input, long size) {
    if (input < 0 || (size < 0 && !same)) {
      return -1;
    }
    return same ? Math.ceilDiv(input, stride) : (input + before + after - span(size)) / stride + 1;
  }

  /**
   * Returns the usual input size that gives so many windows: the largest under {@code same}, and
   * otherwise the smallest.
   */
  public Size inputFor(Size windows, Size size) {
    Size starts = windows.times(Size.of(stride));
    return same
        ? starts
        : starts
            .plus(size.times(Size.of(dilation)))
            .plus(Size.of(1L - dilation - stride - before - after));
  }

  /** Returns whether it has neither dilation nor explicit padding. */
  public boolean isPlain() {
    return dilation == 1 && before == 0 && after == 0;
  }

  /** As in TensorFlow, an odd cell of padding goes at the end. */
  WindowAxis over(long input, long size) {
    long output = output(input, size);
    long padding = Math.max((output - 1) * stride + span(size) - input, 0);
    return new WindowAxis(input, output, size, stride, dilation, same ? padding / 2 : before);
  }

  /** Returns how far a window of some size reaches, gaps included. */
  public long span(long size) {
    return (size - 1) * dilation + 1;
  }
}
