package dev.balboa.stress.huge;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;

/**
 * A matrix whose elements count from 0 to 250 over and over. As 251 is prime, a position that has
 * wrapped at a power of two finds another value. Every column holds each value equally often.
 */
final class Ramp {
  static final long PERIOD = 251;
  static final long ROWS = 263 * PERIOD;
  static final long COLUMNS = 32_749;
  static final long COUNT = ROWS * COLUMNS;

  /** A position that no int holds. */
  static final long FAR = (1L << 31) + 1000;

  static final double MEAN = (PERIOD - 1) / 2.0;
  static final double VARIANCE = (PERIOD * PERIOD - 1) / 12.0;

  private Ramp() {}

  static Tensor of(DType type) {
    Tensor period = Balboa.arange(PERIOD).cast(type);
    return period.broadcastTo(COUNT / PERIOD, PERIOD).copy().reshape(ROWS, COLUMNS);
  }

  static int at(long position) {
    return (int) (position % PERIOD);
  }

  static int at(long row, long column) {
    return at(row * COLUMNS + column);
  }

  static double rowSum(long row) {
    return (double) (sumBefore((row + 1) * COLUMNS) - sumBefore(row * COLUMNS));
  }

  private static long sumBefore(long position) {
    long rest = position % PERIOD;
    return position / PERIOD * (PERIOD * (PERIOD - 1) / 2) + rest * (rest - 1) / 2;
  }
}
