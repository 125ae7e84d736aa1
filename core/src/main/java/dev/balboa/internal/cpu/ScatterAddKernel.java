package dev.balboa.internal.cpu;

import static dev.balboa.kernels.formula.Element.FLOAT32;
import static dev.balboa.kernels.formula.Element.FLOAT64;

import dev.balboa.DType;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.Scatters;
import dev.balboa.kernels.formula.Lane;
import dev.balboa.kernels.machine.Memory;
import java.util.Arrays;
import java.util.List;

/**
 * Adds float32 rows at some positions. Where a position repeats often, adding them one by one would
 * lose their digits and stop counting at 2^24, so its rows are summed in float64 first.
 */
public final class ScatterAddKernel {
  /** So many rows may be added to one in float32. */
  public static final int LONGEST_CHAIN = 256;

  /** The positions that are tracked at a time, so that the tables stay in the cache. */
  private static final int MOST_SLOTS = 1 << 16;

  private static final long SKIP = -1;

  private static final Elementwise GATHER =
      Elementwise.of(
          "addToDouble",
          List.of(FLOAT64, FLOAT32),
          FLOAT64,
          x -> x.get(0).add(x.get(1).to(Lane.DOUBLE)));

  private static final Elementwise DELIVER =
      Elementwise.of(
          "addDouble",
          List.of(FLOAT32, FLOAT64),
          FLOAT32,
          x -> x.get(0).to(Lane.DOUBLE).add(x.get(1)));

  private final long positions;
  private final long count;

  /** How often the positions with some low bits occur, counted no further than matters. */
  private final short[] hits;

  private boolean hasCrowds;

  /** Looks at {@code count} longs at an address, which {@link #add} overwrites. */
  public ScatterAddKernel(long positions, long count) {
    this.positions = positions;
    this.count = count;
    this.hits = new short[Integer.highestOneBit(Math.clamp(count, 1, MOST_SLOTS))];
    for (long i = 0; i < count; i++) {
      int bucket = bucketOf(Memory.getLong(positions + i * Long.BYTES));
      if (hits[bucket] <= LONGEST_CHAIN) {
        hasCrowds |= ++hits[bucket] > LONGEST_CHAIN;
      }
    }
  }

  /** Returns whether some position may occur too often for float32. It errs towards true. */
  public boolean hasCrowds() {
    return hasCrowds;
  }

  /** Adds dense rows to a dense target of some height. */
  public void add(long target, long height, long rowLength, long rows) {
    if (hasCrowds) {
      addCrowds(target, height, rowLength, rows);
    }
    new Scatters(target, height, rowLength, positions, count)
        .combine(ArithmeticKernels.ADD.get(DType.FLOAT32), rows);
  }

  /** Adds the rows of the crowded positions, and marks those to be skipped. */
  private void addCrowds(long target, long height, long rowLength, long rows) {
    int capacity = (int) Math.min(MOST_SLOTS, Math.min(height, count));
    try (Workspace work = new Workspace()) {
      Slots slots = new Slots(capacity, work.temporary((long) capacity * Long.BYTES));
      long chosen = work.temporary(count * Long.BYTES);
      for (long done = 0; done < count; ) {
        long taken = assign(slots, done, chosen);
        try (Workspace round = new Workspace()) {
          long sums = emptySums(round, slots.used * rowLength);
          new Scatters(sums, slots.used, rowLength, chosen, taken)
              .combine(GATHER, rows + done * rowLength * Float.BYTES);
          new Scatters(target, height, rowLength, slots.owners, slots.used).combine(DELIVER, sums);
        }
        done += taken;
      }
    }
  }

  /** Writes a slot for each row from the first on until those run out, and returns for how many. */
  private long assign(Slots slots, long first, long chosen) {
    slots.clear();
    for (long i = first; i < count; i++) {
      long position = Memory.getLong(positions + i * Long.BYTES);
      long slot = SKIP;
      if (hits[bucketOf(position)] > LONGEST_CHAIN) {
        slot = slots.of(position);
        if (slot == Slots.FULL) {
          return i - first;
        }
        Memory.setLong(positions + i * Long.BYTES, SKIP);
      }
      Memory.setLong(chosen + (i - first) * Long.BYTES, slot);
    }
    return count - first;
  }

  private int bucketOf(long position) {
    return (int) position & (hits.length - 1);
  }

  /** Negative zero is the one value that leaves every term as it is. */
  private static long emptySums(Workspace work, long length) {
    long[] size = {length};
    long sums = work.temporary(length * Double.BYTES);
    Operand all = Operand.dense(sums, size, Double.BYTES);
    Copies.fill(Double.BYTES, size, all, Double.doubleToRawLongBits(-0.0));
    return sums;
  }

  /** Numbers distinct positions from 0, in the order in which they are met. */
  private static final class Slots {
    static final int FULL = -1;

    private final int capacity;

    /** An open hash table from a position to its slot, counted from 1. */
    private final int[] table;

    /** The address of each slot's position. */
    final long owners;

    int used;

    Slots(int capacity, long owners) {
      this.capacity = capacity;
      this.table = new int[4 * Integer.highestOneBit(capacity)];
      this.owners = owners;
    }

    void clear() {
      Arrays.fill(table, 0);
      used = 0;
    }

    int of(long position) {
      int entry = (int) ((position * 0x9e37_79b9_7f4a_7c15L) >>> 40) & (table.length - 1);
      for (; table[entry] != 0; entry = (entry + 1) & (table.length - 1)) {
        if (Memory.getLong(owners + (table[entry] - 1L) * Long.BYTES) == position) {
          return table[entry] - 1;
        }
      }
      if (used == capacity) {
        return FULL;
      }
      Memory.setLong(owners + (long) used * Long.BYTES, position);
      table[entry] = ++used;
      return used - 1;
    }
  }
}
