package dev.balboa.ffi;

import java.util.stream.LongStream;

/**
 * How a window slides along one spatial axis. The input may have trailing cells that no window
 * reaches.
 *
 * @param input the number of input cells
 * @param output the number of windows
 * @param size the number of cells that a window reads
 * @param stride the distance from one window to the next
 * @param dilation the distance between a window's cells; 1 is dense
 * @param padBefore how far before the input the first window starts
 */
public record WindowAxis(
    long input, long output, long size, long stride, long dilation, long padBefore) {

  /** Returns the distance that one window covers, gaps included. */
  public long span() {
    return (size - 1) * dilation + 1;
  }

  /** How far past the input the last window ends. */
  long padAfter() {
    return Math.max(0, (output - 1) * stride + span() - padBefore - input);
  }

  long padding() {
    return padBefore + padAfter();
  }

  /** Whether oneDNN can describe this axis: it wants every window that fits, and counts in ints. */
  boolean isSupported() {
    return LongStream.of(input, output, size, stride, dilation, padBefore)
            .allMatch(value -> 0 <= value && value <= Integer.MAX_VALUE)
        && stride > 0
        && input + padding() <= Integer.MAX_VALUE
        && (input + padding() - span()) / stride + 1 == output;
  }

  /** Whether every window is sure to hold a cell of the input, and not padding alone. */
  boolean alwaysMeetsInput() {
    return padBefore < span() && padAfter() < span() && dilation <= input;
  }
}
