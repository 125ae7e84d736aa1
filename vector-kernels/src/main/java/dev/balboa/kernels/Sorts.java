package dev.balboa.kernels;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Sorting and searching of dense lines, on the JDK's sort, which is vectorised on most x86 CPUs.
 */
public final class Sorts {
  /** The longest line, which is the longest Java array. */
  public static final int LONGEST = Integer.MAX_VALUE - 8;

  private static final long LOW_HALF = 0xffff_ffffL;

  private Sorts() {}

  /** Sorts each line of float32, float64, int32 or int64 values. NaN comes last. */
  public static void sort(Element type, long lines, int length, long result, long source) {
    long bytes = (long) length * type.size();
    Workers.split(
        lines,
        nanos(length),
        (start, end) -> {
          Line line = Line.of(type, length);
          for (long i = start; i < end; i++) {
            line.elements().copyFrom(Memory.segment(source + i * bytes, bytes));
            line.sort().run();
            Memory.segment(result + i * bytes, bytes).copyFrom(line.elements());
          }
        });
  }

  /**
   * Writes, for each line of long keys, the positions that sort it. Equal keys keep their order.
   */
  public static void argsort(long lines, int length, long result, long keys) {
    Workers.split(
        lines,
        nanos(length),
        (start, end) -> {
          long[] order = new long[length];
          for (long line = start; line < end; line++) {
            orderLine(order, keys + line * length * Long.BYTES);
            for (int i = 0; i < length; i++) {
              Memory.setLong(result + (line * length + i) * Long.BYTES, order[i] & LOW_HALF);
            }
          }
        });
  }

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
        20,
        (start, end) -> {
          for (long at = start * Long.BYTES; at < end * Long.BYTES; at += Long.BYTES) {
            long key = Memory.getLong(keys + at);
            long line = sorted + at / Long.BYTES / count * length * Long.BYTES;
            long low = 0;
            for (long rest = length; rest > 0; ) {
              long half = rest >>> 1;
              long probe = Memory.getLong(line + (low + half) * Long.BYTES);
              low += probe < key || (orEqual && probe == key) ? rest - half : 0;
              rest = half;
            }
            Memory.setLong(result + at, low);
          }
        });
  }

  /**
   * Sorts words that hold half a key above a position: first the upper halves, and then the lower
   * ones within each run of equal upper ones.
   */
  private static void orderLine(long[] order, long keys) {
    for (int i = 0; i < order.length; i++) {
      order[i] = (Memory.getLong(keys + (long) i * Long.BYTES) & ~LOW_HALF) | i;
    }
    Arrays.sort(order);
    for (int start = 0, end; start < order.length; start = end) {
      end = start + 1;
      while (end < order.length && order[end] >> Integer.SIZE == order[start] >> Integer.SIZE) {
        end++;
      }
      if (end - start > 1) {
        for (int i = start; i < end; i++) {
          long position = order[i] & LOW_HALF;
          order[i] =
              ((Memory.getLong(keys + position * Long.BYTES) << Integer.SIZE) ^ Long.MIN_VALUE)
                  | position;
        }
        Arrays.sort(order, start, end);
      }
    }
  }

  private static double nanos(int length) {
    return 20.0 * length;
  }

  /** A Java array, and how to sort it. */
  private record Line(MemorySegment elements, Runnable sort) {
    static Line of(Element type, int length) {
      return switch (type) {
        case FLOAT32 -> {
          float[] array = new float[length];
          yield new Line(MemorySegment.ofArray(array), () -> Arrays.sort(array));
        }
        case FLOAT64 -> {
          double[] array = new double[length];
          yield new Line(MemorySegment.ofArray(array), () -> Arrays.sort(array));
        }
        case INT32 -> {
          int[] array = new int[length];
          yield new Line(MemorySegment.ofArray(array), () -> Arrays.sort(array));
        }
        default -> {
          long[] array = new long[length];
          yield new Line(MemorySegment.ofArray(array), () -> Arrays.sort(array));
        }
      };
    }
  }
}
