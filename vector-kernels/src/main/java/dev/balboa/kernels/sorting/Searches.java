package dev.balboa.kernels.sorting;

import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;
import java.lang.foreign.ValueLayout;

/** Finds where keys would go among sorted ones. */
public final class Searches {
  /** So many searches take each step together, so that none waits for its own last read. */
  private static final int TOGETHER = 128;

  private Searches() {}

  /**
   * Writes, for each long key, how many of some sorted ones are less than it.
   *
   * @param lines how many sorted runs there are, each with {@code count} keys of its own
   * @param orEqual whether equal ones count too
   */
  public static void search(
      long lines, long count, long result, long keys, long length, long sorted, boolean orEqual) {
    Workers.split(
        lines * count,
        Long.SIZE + 2 - Long.numberOfLeadingZeros(length),
        (start, end) -> {
          for (long first = start; first < end; ) {
            int run = (int) Math.min(TOGETHER, Math.min(end - first, count - first % count));
            long found = result + first * Long.BYTES;
            long line = sorted + first / count * length * Long.BYTES;
            Memory.clear(found, (long) run * Long.BYTES);
            for (long rest = length; rest > 0; rest >>>= 1) {
              long probes = line + (rest >>> 1) * Long.BYTES;
              step(run, found, keys + first * Long.BYTES, probes, rest - (rest >>> 1), orEqual);
            }
            first += run;
          }
        });
  }

  private static void step(
      int run, long found, long keys, long probes, long stride, boolean orEqual) {
    for (int i = 0; i < run; i++) {
      long low = Memory.getLong(found + (long) i * Long.BYTES);
      long key = Memory.getLong(keys + (long) i * Long.BYTES);
      long probe = Memory.getLong(probes + low * Long.BYTES);
      long passes = orEqual ? ~allIfLess(key, probe) : allIfLess(probe, key);
      Memory.setLong(found + (long) i * Long.BYTES, low + (stride & passes));
    }
  }

  /** Returns -1 or 0 without a branch, which would be mispredicted every other time. */
  private static long allIfLess(long a, long b) {
    return ((a >> 1) - (b >> 1) - (~a & b & 1)) >> 63;
  }

  /**
   * Adds to each of some longs how many doubles lie in its bin. A bin holds its lower edge, and the
   * last one its upper edge too.
   *
   * @param edges the address of {@code bins + 1} doubles in ascending order
   */
  public static void countInBins(long counts, int bins, long edges, long values, long length) {
    double[] bounds =
        Memory.segment(edges, (bins + 1L) * Double.BYTES)
            .toArray(ValueLayout.JAVA_DOUBLE_UNALIGNED);
    Workers.split(
        length,
        length < 16L * bins ? 0 : 2,
        (start, end) -> {
          long[] own = countInBins(bounds, values, start, end);
          synchronized (bounds) {
            for (int bin = 0; bin < bins; bin++) {
              long count = counts + (long) bin * Long.BYTES;
              Memory.setLong(count, Memory.getLong(count) + own[bin]);
            }
          }
        });
  }

  /** Guesses each bin as if they were equally wide, and searches only if that is wrong. */
  private static long[] countInBins(double[] edges, long values, long start, long end) {
    int bins = edges.length - 1;
    long[] counts = new long[bins];
    double low = edges[0];
    double high = edges[bins];
    double density = bins / (high - low);
    for (long i = start; i < end; i++) {
      double value = Memory.getDouble(values + i * Double.BYTES);
      if (value >= low && value <= high) {
        int guess = Math.min((int) ((value - low) * density), bins - 1);
        counts[edges[guess] <= value && value < edges[guess + 1] ? guess : binOf(edges, value)]++;
      }
    }
    return counts;
  }

  private static int binOf(double[] edges, double value) {
    int bin = 0;
    for (int rest = edges.length - 1; rest > 1; rest -= rest / 2) {
      bin += edges[bin + rest / 2] <= value ? rest / 2 : 0;
    }
    return bin;
  }
}
