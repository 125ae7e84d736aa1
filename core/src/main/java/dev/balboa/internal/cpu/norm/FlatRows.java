package dev.balboa.internal.cpu.norm;

import dev.balboa.kernels.machine.Memory;

/**
 * Finds rows whose spread is tiny beside their mean. Layer normalisation magnifies the rounding of
 * such a mean, until a constant row comes out as ones.
 */
final class FlatRows {
  /** An ordinary row is cleared by the second of these. */
  private static final int PROBES = 16;

  private static final float RELATIVE_SPREAD = 1f / 256;

  private FlatRows() {}

  /** Takes the address of dense float32 rows. */
  static boolean anyIn(long x, long rows, long length) {
    for (long row = 0; row < rows; row++) {
      if (isFlat(x + row * length * Float.BYTES, length)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isFlat(long row, long length) {
    float first = Memory.getFloat(row);
    long step = Math.max(1, length / PROBES);
    for (long i = step; i < length; i += step) {
      float distance = Math.abs(Memory.getFloat(row + i * Float.BYTES) - first);
      if (!(distance < Math.abs(first) * RELATIVE_SPREAD)) {
        return false;
      }
    }
    return true;
  }
}
