package dev.balboa.kernels;

import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Unchecked;
import dev.balboa.kernels.machine.Workers;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Kernels that go to, or find, positions along an axis. */
public final class Gathers {
  private static final long PIECE = 1 << 14;

  /** Up to so many bytes are moved in less time than a bulk copy takes to start. */
  private static final long SHORT_SLICE = 32;

  private static final int MANY_LINES = 256;
  private static final int FEW_RUNS = 6;
  private static final int LONG_RUN = 32;

  private Gathers() {}

  /**
   * Copies the slices at some positions along an axis of a source into a dense result.
   *
   * @param size the bytes of an element
   * @param sizes the source's sizes, but along the axis the number of positions
   * @param positions the address of that many longs, each within the axis
   */
  public static void take(
      int size, long[] sizes, int axis, long result, Operand source, long positions) {
    if (hasFewRuns(sizes, axis, positions)) {
      takeRuns(size, sizes, axis, result, source, positions);
    } else {
      takeSlices(size, sizes, axis, result, source, positions, 0);
    }
  }

  /**
   * As {@link #take} along the last axis, but each line has positions of its own, which follow
   * those of the line before.
   */
  public static void takeAlongLines(
      int size, long[] sizes, long result, Operand source, long positions) {
    int last = sizes.length - 1;
    if (last == 1 && sizes[last] <= FEW_RUNS) {
      takeFromRows(
          size,
          sizes[0],
          (int) sizes[1],
          result,
          new Matrix(source.address(), source.strides()[0], source.strides()[1]),
          positions);
    } else {
      takeSlices(size, sizes, last, result, source, positions, sizes[last]);
    }
  }

  /**
   * Takes so few elements from each row that starting a loop for each would cost more than they do.
   */
  private static void takeFromRows(
      int size, long rows, int count, long result, Matrix source, long positions) {
    Workers.split(
        rows,
        2.0 * count,
        (start, end) -> {
          for (int column = 0; column < count; column++) {
            for (long row = start; row < end; row++) {
              long at = row * count + column;
              long from =
                  source.address()
                      + row * source.rowStride()
                      + Memory.getLong(positions + at * Long.BYTES) * source.columnStride();
              Memory.setBits(result + at * size, size, Memory.getBits(from, size));
            }
          }
        });
  }

  /** Returns whether many lines each give a few elements, or a few long runs of neighbours. */
  private static boolean hasFewRuns(long[] sizes, int axis, long positions) {
    long lines = 1;
    for (int before = 0; before < axis; before++) {
      lines *= sizes[before];
    }
    if (lines < MANY_LINES) {
      return false;
    }
    long runs = 0;
    for (long first = 0; first < sizes[axis]; first = endOfRun(positions, first, sizes[axis])) {
      runs++;
    }
    return runs <= Math.max(FEW_RUNS, sizes[axis] / LONG_RUN);
  }

  private static long endOfRun(long positions, long first, long count) {
    long shift = Memory.getLong(positions + first * Long.BYTES) - first;
    long end = first + 1;
    while (end < count && Memory.getLong(positions + end * Long.BYTES) == end + shift) {
      end++;
    }
    return end;
  }

  private static void takeRuns(
      int size, long[] sizes, int axis, long result, Operand source, long positions) {
    long[] strides = Operand.dense(result, sizes, size).strides();
    long[] run = sizes.clone();
    for (long first = 0; first < sizes[axis]; first += run[axis]) {
      run[axis] = endOfRun(positions, first, sizes[axis]) - first;
      long from =
          source.address()
              + Memory.getLong(positions + first * Long.BYTES) * source.strides()[axis];
      Copies.copy(
          size,
          run,
          new Operand(result + first * strides[axis], strides),
          new Operand(from, source.strides()));
    }
  }

  /** Takes how many positions lie between those of one line and the next. */
  private static void takeSlices(
      int size,
      long[] sizes,
      int axis,
      long result,
      Operand source,
      long positions,
      long lineStep) {
    long[] slice = Arrays.copyOfRange(sizes, axis + 1, sizes.length);
    long[] sliceStrides = Arrays.copyOfRange(source.strides(), axis + 1, sizes.length);
    Operand dense = Operand.dense(0, slice, size);
    long bytes = Arrays.stream(slice).reduce(size, (a, b) -> a * b);
    boolean isDense = bytes == size || Arrays.equals(sliceStrides, dense.strides());
    long count = sizes[axis];
    long stride = source.strides()[axis];
    long total = bytes == 0 ? 0 : Arrays.stream(sizes, 0, axis + 1).reduce(1, (a, b) -> a * b);
    Workers.split(
        total,
        3 + bytes / 10.0,
        (start, end) -> {
          for (long i = start; i < end; ) {
            long origin = source.addressAt(sizes, axis, i / count);
            int run = (int) Math.min(PIECE, Math.min(count - i % count, end - i));
            long chosen = positions + (i / count * lineStep + i % count) * Long.BYTES;
            long to = result + i * bytes;
            if (isDense) {
              takeDense(to, bytes, origin, stride, chosen, run);
            } else {
              for (long at = 0; at < run; at++) {
                long from = origin + Memory.getLong(chosen + at * Long.BYTES) * stride;
                Copies.copy(
                    size,
                    slice,
                    new Operand(to + at * bytes, dense.strides()),
                    new Operand(from, sliceStrides));
              }
            }
            i += run;
          }
        });
  }

  /** Each size has a loop of its own, which is so short that many reads wait for memory at once. */
  private static void takeDense(
      long to, long bytes, long origin, long stride, long chosen, int count) {
    if (bytes == Integer.BYTES) {
      takeInts(to, origin, stride, chosen, count);
    } else if (bytes == Long.BYTES) {
      takeLongs(to, origin, stride, chosen, count);
    } else {
      for (long i = 0; i < count; i++) {
        move(origin + Memory.getLong(chosen + i * Long.BYTES) * stride, to + i * bytes, bytes);
      }
    }
  }

  private static void takeInts(long to, long origin, long stride, long chosen, int count) {
    for (int i = 0; i < count; i++) {
      long from = origin + Memory.getLong(chosen + (long) i * Long.BYTES) * stride;
      Memory.setInt(to + (long) i * Integer.BYTES, Memory.getInt(from));
    }
  }

  private static void takeLongs(long to, long origin, long stride, long chosen, int count) {
    for (int i = 0; i < count; i++) {
      long from = origin + Memory.getLong(chosen + (long) i * Long.BYTES) * stride;
      Memory.setLong(to + (long) i * Long.BYTES, Memory.getLong(from));
    }
  }

  private static void move(long from, long to, long bytes) {
    if (bytes > SHORT_SLICE) {
      Memory.copy(from, to, bytes);
      return;
    }
    int size = (int) Long.lowestOneBit(bytes | Long.BYTES);
    for (long at = 0; at < bytes; at += size) {
      Memory.setBits(to + at, size, Memory.getBits(from + at, size));
    }
  }

  /** Counts the true bytes of each piece of a dense array, so that threads can list them. */
  public static long[] countTrue(long flags, long length) {
    long[] before = new long[(int) Math.ceilDiv(length, PIECE) + 1];
    Workers.split(
        before.length - 1,
        PIECE / 16.0,
        (start, end) -> {
          for (long piece = start; piece < end; piece++) {
            long count = 0;
            for (long at = piece * PIECE;
                at < Math.min(length, (piece + 1) * PIECE);
                at += Long.SIZE) {
              count += Long.bitCount(bitsOf(flags + at, length - at));
            }
            before[(int) piece + 1] = count;
          }
        });
    for (int piece = 1; piece < before.length; piece++) {
      before[piece] += before[piece - 1];
    }
    return before;
  }

  /**
   * Writes the positions of the true bytes, as longs.
   *
   * @param before what {@link #countTrue} gave: how many lie before each piece, and in all
   */
  public static void listTrue(long result, long flags, long length, long[] before) {
    Workers.split(
        before.length - 1,
        PIECE / 2.0,
        (start, end) -> {
          long next = result + before[(int) start] * Long.BYTES;
          for (long at = start * PIECE; at < Math.min(length, end * PIECE); at += Long.SIZE) {
            for (long bits = bitsOf(flags + at, length - at); bits != 0; bits &= bits - 1) {
              Memory.setLong(next, at + Long.numberOfTrailingZeros(bits));
              next += Long.BYTES;
            }
          }
        });
  }

  /** Returns up to 64 bytes that are 0 or 1 as the bits of a long. */
  private static long bitsOf(long flags, long available) {
    long bits = 0;
    if (available < Long.SIZE || Unchecked.ORDER != ByteOrder.LITTLE_ENDIAN) {
      for (int i = 0; i < Math.min(available, Long.SIZE); i++) {
        bits |= (long) Memory.getByte(flags + i) << i;
      }
      return bits;
    }
    for (int i = 0; i < Long.SIZE; i += Long.BYTES) {
      // The product moves the low bit of each byte into the top one.
      bits |= (Memory.getLong(flags + i) * 0x0102_0408_1020_4080L) >>> 56 << i;
    }
    return bits;
  }
}
