package dev.balboa.kernels;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;
import java.util.Arrays;
import java.util.List;

/**
 * Moves elements between layouts, whatever their type. An element has 1, 2 or 4 bytes, or any
 * multiple of 8.
 */
public final class Copies {

  /** So much of the lines that are interleaved stays in the level 1 cache. */
  private static final int WEAVE_BYTES = 16 << 10;

  /** A long count is the sum of a row of so many numbers, and a column. */
  private static final long COUNTED_ROW = 256;

  private static final int LEAST_COUNTED_ROWS = 8;

  private static final Elementwise[] WHOLE = new Elementwise[Long.BYTES + 1];

  static {
    for (int size = 1; size <= Long.BYTES; size *= 2) {
      Element element = Element.ofSize(size);
      WHOLE[size] = Elementwise.of("copy", List.of(element), element, List::getFirst);
    }
  }

  private Copies() {}

  /** Returns the kernel that copies elements of at most 8 bytes. */
  public static Elementwise kernel(int size) {
    return WHOLE[size];
  }

  /** Copies an array of any strides, on the workers. */
  public static void copy(int size, long[] sizes, Operand target, Operand source) {
    if (size <= Long.BYTES) {
      WHOLE[size].run(sizes, target, source);
    } else {
      WHOLE[Long.BYTES].run(append(sizes, size / Long.BYTES), inLongs(target), inLongs(source));
    }
  }

  /**
   * Writes dense lines as the columns of a dense matrix, on the workers. Their elements have at
   * most 8 bytes.
   */
  public static void interleave(int size, long length, long target, long[] lines) {
    int piece = Math.max(WEAVE_BYTES / size / lines.length & -64, 64);
    Matrix all = new Matrix(target, (long) lines.length * size, size);
    Workers.split(
        Math.ceilDiv(length, piece),
        WEAVE_BYTES / 16.0,
        (start, end) -> {
          try (Scratch scratch = Scratch.open()) {
            long rowBytes = TileCopy.spreadOverCache((long) piece * size);
            Matrix tile = new Matrix(scratch.allocate(lines.length * rowBytes), rowBytes, size);
            for (long first = start * piece; first < end * piece; first += piece) {
              int count = (int) Math.min(piece, length - first);
              for (int i = 0; i < lines.length; i++) {
                Memory.copy(
                    lines[i] + first * size, tile.from(i, 0).address(), (long) count * size);
              }
              TileCopy.of(size).copy(count, lines.length, all.from(first, 0), tile.transposed());
            }
          }
        });
  }

  /** Gives an array one more axis, which runs over the longs within each element. */
  private static Operand inLongs(Operand array) {
    return new Operand(array.address(), append(array.strides(), Long.BYTES));
  }

  private static long[] append(long[] values, long last) {
    long[] longer = Arrays.copyOf(values, values.length + 1);
    longer[values.length] = last;
    return longer;
  }

  /** Sets every element of an array, of at most 8 bytes, to the same bits, on the workers. */
  public static void fill(int size, long[] sizes, Operand target, long bits) {
    try (Scratch scratch = Scratch.open()) {
      long value = scratch.allocate(size);
      Memory.setBits(value, size, bits);
      copy(size, sizes, target, new Operand(value, new long[sizes.length]));
    }
  }

  /** Writes so many ints or longs, from a start on in equal steps, on the workers. */
  public static void count(int size, long target, long length, long start, long step) {
    long rows = length < LEAST_COUNTED_ROWS * COUNTED_ROW ? 0 : length / COUNTED_ROW;
    long done = rows * COUNTED_ROW;
    countOneByOne(size, target + done * size, length - done, start + done * step, step);
    if (rows == 0) {
      return;
    }
    try (Scratch scratch = Scratch.open()) {
      Operand across = new Operand(scratch.allocate(COUNTED_ROW * size), new long[] {0, size});
      Operand down = new Operand(scratch.allocate(rows * size), new long[] {size, 0});
      countOneByOne(size, across.address(), COUNTED_ROW, start, step);
      count(size, down.address(), rows, 0, COUNTED_ROW * step);
      long[] sizes = {rows, COUNTED_ROW};
      (size == Long.BYTES ? Sums.OF_LONGS : Sums.OF_INTS)
          .run(sizes, Operand.dense(target, sizes, size), across, down);
    }
  }

  private static void countOneByOne(int size, long target, long length, long start, long step) {
    for (long i = 0; i < length; i++) {
      Memory.setBits(target + i * size, size, start + i * step);
    }
  }

  private static final class Sums {
    static final Elementwise OF_INTS = of(Element.INT32);
    static final Elementwise OF_LONGS = of(Element.INT64);

    private static Elementwise of(Element type) {
      return Elementwise.of("add", List.of(type, type), type, x -> x.get(0).add(x.get(1)));
    }
  }
}
