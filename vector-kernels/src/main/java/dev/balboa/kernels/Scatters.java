package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.DEPTH;
import static dev.balboa.kernels.codegen.Loop.FIELDS;

import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;

/**
 * Updates the rows of a dense target that some positions pick, in order.
 *
 * @param target its address
 * @param height how many rows it has
 * @param rowLength the elements in each
 * @param positions the address of {@code count} longs, each a row of the target, or negative to
 *     skip one
 * @param count how many updates there are
 */
public record Scatters(long target, long height, long rowLength, long positions, long count) {
  /**
   * A thread that took only some of any shorter rows would wait for each, as none is prefetched.
   */
  private static final int SHARED_ROW_BYTES = 256;

  /** So many positions are taken at a time. */
  private static final int CHUNK = 512;

  /** A loop takes at most so many columns. */
  private static final int STRIP = 1 << 13;

  /**
   * Combines the picked rows with dense ones, by a kernel whose first input is the target's row.
   */
  public void combine(Elementwise kernel, long rows) {
    Twins loops = kernel.ofPickedRows();
    // Each thread reads every position, and does those in its own part of the target.
    int parts =
        (int) Math.min(height, rowLength * loops.size(0) < SHARED_ROW_BYTES ? 1 : Workers.count());
    Workers.split(
        parts,
        count * (4 + rowLength * loops.nanos()) / Math.max(parts, 1),
        (start, end) ->
            combinePart(
                loops, rows, height / parts * start, end == parts ? height : height / parts * end));
  }

  private void combinePart(Twins loops, long rows, long low, long high) {
    try (Scratch scratch = Scratch.open()) {
      long targets = scratch.allocate(CHUNK * Long.BYTES);
      long sources = scratch.allocate(CHUNK * Long.BYTES);
      for (long first = 0; first < count; first += CHUNK) {
        int found = choose(first, low, high, targets, sources);
        for (long column = 0; found > 0 && column < rowLength; column += STRIP) {
          Matrix to = new Matrix(target, rowLength * loops.size(0), loops.size(0)).from(0, column);
          Matrix from = new Matrix(rows, rowLength * loops.size(2), loops.size(2)).from(0, column);
          long[] tile = Matrix.tile(to, to, from);
          tile[DEPTH] = targets - to.address();
          tile[FIELDS + DEPTH] = tile[DEPTH];
          tile[2 * FIELDS + DEPTH] = sources - from.address();
          loops.run(tile, found, (int) Math.min(STRIP, rowLength - column), 0);
        }
      }
    }
  }

  /** Lists a chunk's updates that lie within some rows, without a branch to mispredict. */
  private int choose(long first, long low, long high, long targets, long sources) {
    int length = (int) Math.min(CHUNK, count - first);
    long found = 0;
    for (int i = 0; i < length; i++) {
      long position = Memory.getLong(positions + (first + i) * Long.BYTES);
      Memory.setLong(targets + found * Long.BYTES, position);
      Memory.setLong(sources + found * Long.BYTES, first + i);
      found += (~(position - low) & (position - high)) >>> 63;
    }
    return (int) found;
  }

  /** Adds one long to the picked elements of a vector of longs, none of them skipped. */
  public void addToLongs(long term) {
    if (height < Math.min(count / 64, Integer.MAX_VALUE)) {
      Workers.split(count, 1, (start, end) -> addCounts(tally(start, end), term));
      return;
    }
    for (long i = 0; i < count; i++) {
      add(Memory.getLong(positions + i * Long.BYTES), term);
    }
  }

  /**
   * Replaces the picked elements of a vector, none of them skipped, by values of some size that lie
   * a stride apart.
   */
  public void set(int size, long values, long stride) {
    for (long first = 0; first < count; first += STRIP) {
      setSome(
          size,
          positions + first * Long.BYTES,
          values + first * stride,
          stride,
          (int) Math.min(STRIP, count - first));
    }
  }

  private void setSome(int size, long chosen, long values, long stride, int length) {
    for (int i = 0; i < length; i++) {
      Memory.setBits(
          target + Memory.getLong(chosen + (long) i * Long.BYTES) * size,
          size,
          Memory.getBits(values + i * stride, size));
    }
  }

  /** Adds dense doubles to the picked elements of a vector of doubles, none of them skipped. */
  public void addToDoubles(long terms) {
    for (long first = 0; first < count; first += STRIP) {
      addDoubles(
          target,
          positions + first * Long.BYTES,
          terms + first * Double.BYTES,
          (int) Math.min(STRIP, count - first));
    }
  }

  private static void addDoubles(long target, long chosen, long terms, int length) {
    for (int i = 0; i < length; i++) {
      long address = target + Memory.getLong(chosen + (long) i * Long.BYTES) * Double.BYTES;
      Memory.setDouble(
          address, Memory.getDouble(address) + Memory.getDouble(terms + (long) i * Double.BYTES));
    }
  }

  /**
   * Raises or lowers the picked elements of a vector of floats or doubles, none of them skipped, to
   * dense values. Most values change nothing, which a predicted branch finds out soonest.
   */
  public void keepExtremes(int size, long values, boolean largest) {
    for (long first = 0; first < count; first += STRIP) {
      int length = (int) Math.min(STRIP, count - first);
      keepSome(
          size == Double.BYTES,
          positions + first * Long.BYTES,
          values + first * size,
          length,
          largest);
    }
  }

  private void keepSome(boolean isDouble, long chosen, long values, int length, boolean largest) {
    long size = isDouble ? Double.BYTES : Float.BYTES;
    for (int i = 0; i < length; i++) {
      long address = target + Memory.getLong(chosen + (long) i * Long.BYTES) * size;
      double old = isDouble ? Memory.getDouble(address) : Memory.getFloat(address);
      double value =
          isDouble ? Memory.getDouble(values + i * size) : Memory.getFloat(values + i * size);
      if (largest ? value < old : value > old) {
        continue;
      }
      double extreme = largest ? Math.max(old, value) : Math.min(old, value);
      if (isDouble) {
        Memory.setDouble(address, extreme);
      } else {
        Memory.setFloat(address, (float) extreme);
      }
    }
  }

  private long[] tally(long start, long end) {
    long[] counts = new long[(int) height];
    for (long first = start; first < end; first += CHUNK) {
      int length = (int) Math.min(CHUNK, end - first);
      long chunk = positions + first * Long.BYTES;
      for (int i = 0; i < length; i++) {
        counts[(int) Memory.getLong(chunk + (long) i * Long.BYTES)]++;
      }
    }
    return counts;
  }

  private synchronized void addCounts(long[] counts, long term) {
    for (int position = 0; position < counts.length; position++) {
      add(position, counts[position] * term);
    }
  }

  private void add(long position, long term) {
    long address = target + position * Long.BYTES;
    Memory.setLong(address, Memory.getLong(address) + term);
  }
}
