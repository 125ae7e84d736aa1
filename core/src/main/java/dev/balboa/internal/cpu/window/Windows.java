package dev.balboa.internal.cpu.window;

import dev.balboa.ffi.WindowAxis;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The windows over one image. Cells and windows are numbered in row-major order.
 *
 * @param axes the spatial axes
 */
record Windows(List<WindowAxis> axes) {
  /** What {@link #cellsOf} gives for padding. */
  static final long PADDING = -1;

  long inputCells() {
    return product(WindowAxis::input);
  }

  long count() {
    return product(WindowAxis::output);
  }

  int size() {
    return Math.toIntExact(product(WindowAxis::size));
  }

  /** Fills an array of {@link #size} entries with the input cells that a window reads. */
  void cellsOf(long window, long[] cells) {
    cells[0] = 0;
    int filled = 1;
    long rest = window;
    long step = 1;
    for (WindowAxis axis : axes.reversed()) {
      long first = rest % axis.output() * axis.stride() - axis.padBefore();
      for (int tap = (int) axis.size() - 1; tap >= 0; tap--) {
        long at = first + tap * axis.dilation();
        for (int i = 0; i < filled; i++) {
          boolean inside = at >= 0 && at < axis.input() && cells[i] != PADDING;
          cells[tap * filled + i] = inside ? cells[i] + at * step : PADDING;
        }
      }
      filled *= (int) axis.size();
      rest /= axis.output();
      step *= axis.input();
    }
  }

  private long product(ToLongFunction<WindowAxis> size) {
    long product = 1;
    for (WindowAxis axis : axes) {
      product *= size.applyAsLong(axis);
    }
    return product;
  }
}
