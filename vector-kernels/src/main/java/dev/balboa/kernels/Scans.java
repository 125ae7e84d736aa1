package dev.balboa.kernels;

import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;

/**
 * Running totals along the middle axis of dense arrays of doubles or longs, in place.
 *
 * @param outer the product of the sizes before the axis
 * @param length its size
 * @param inner the product of the sizes after it
 */
public record Scans(long outer, long length, long inner) {
  private static final int SIZE = Long.BYTES;

  /** Updates the element at an offset from the one a step before it. */
  @FunctionalInterface
  private interface Run {
    void update(long start, long end, long step);
  }

  /** Replaces each double by the sum, or the product, of those up to it. */
  public void ofDoubles(long data, boolean multiply) {
    forEachSlice((start, end, step) -> {
      for (long at = data + start; at < data + end; at += SIZE) {
        double before = Memory.getDouble(at - step);
        Memory.setDouble(
            at, multiply ? before * Memory.getDouble(at) : before + Memory.getDouble(at));
      }
    });
  }

  /** Replaces each long by the sum, or the product, of those up to it. */
  public void ofLongs(long data, boolean multiply) {
    forEachSlice((start, end, step) -> {
      for (long at = data + start; at < data + end; at += SIZE) {
        long before = Memory.getLong(at - step);
        Memory.setLong(at, multiply ? before * Memory.getLong(at) : before + Memory.getLong(at));
      }
    });
  }

  /** Adds to each double its factor times the new value of the one before it. */
  public void recur(long data, long factors) {
    forEachSlice((start, end, step) -> {
      for (long at = start; at < end; at += SIZE) {
        double before = Memory.getDouble(data + at - step);
        // These are gradients, of which 0 stays 0 even beside a factor that is not finite.
        double carried = before == 0 ? 0 : Memory.getDouble(factors + at) * before;
        Memory.setDouble(data + at, Memory.getDouble(data + at) + carried);
      }
    });
  }

  private void forEachSlice(Run run) {
    long step = inner * SIZE;
    Workers.split(
        length * inner == 0 ? 0 : outer,
        2.0 * length * inner,
        (first, last) -> {
          for (long slice = first; slice < last; slice++) {
            run.update((slice * length + 1) * step, (slice + 1) * length * step, step);
          }
        });
  }
}
