package dev.balboa.kernels;

import dev.balboa.kernels.codegen.Loop;
import dev.balboa.kernels.codegen.TieredLoop;
import dev.balboa.kernels.codegen.TransposeLoop;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.machine.Cpu;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import java.util.Arrays;
import java.util.List;

/**
 * Moves elements between layouts, whatever their type. An element has 1, 2 or 4 bytes, or any
 * multiple of 8.
 */
public final class Copies {
  private static final int CACHE_LINE = 64;

  /** Wider blocks would need more registers than there are. */
  private static final int TRANSPOSE_BYTES = Math.min(Cpu.VECTOR_BITS, 256) / Byte.SIZE;

  private static final Elementwise[] WHOLE = new Elementwise[Long.BYTES + 1];
  private static final Twins[] TILES = new Twins[Long.BYTES + 1];

  static {
    for (int size = 1; size <= Long.BYTES; size *= 2) {
      Element element = Element.ofSize(size);
      WHOLE[size] = Elementwise.of("copy", List.of(element), element, List::getFirst);
      TILES[size] = Twins.map("copyTile", Formula.of(List.of(element), element, List::getFirst));
    }
  }

  private static final class Ints {
    static final Loop TRANSPOSE = transposer(Integer.BYTES);
  }

  private static final class Longs {
    static final Loop TRANSPOSE = transposer(Long.BYTES);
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

  /** Copies a tile that fits the cache, on this thread. */
  static void copyTile(int size, int rows, int columns, Matrix target, Matrix source) {
    int lanes = size < 4 ? 0 : TRANSPOSE_BYTES / size;
    boolean transposes =
        lanes >= 4
            && Math.min(rows, columns) >= lanes
            && source.rowStride() == size
            && target.columnStride() == size;
    if (!transposes) {
      copyAlongRows(size, rows, columns, target, source);
      return;
    }
    int height = rows & -lanes;
    int width = columns & -lanes;
    (size == 4 ? Ints.TRANSPOSE : Longs.TRANSPOSE)
        .run(Matrix.tile(target, source), height, width, 0);
    copyAlongRows(size, height, columns - width, target.from(0, width), source.from(0, width));
    copyAlongRows(size, rows - height, columns, target.from(height, 0), source.from(height, 0));
  }

  /** Pads a row so that a column of such rows does not fall into a few sets of the cache. */
  static long spreadOverCache(long rowBytes) {
    return rowBytes % (4 * CACHE_LINE) == 0 ? rowBytes + CACHE_LINE : rowBytes;
  }

  private static Loop transposer(int size) {
    int lanes = TRANSPOSE_BYTES / size;
    return TieredLoop.of(
        () -> TransposeLoop.generate(Element.ofSize(size), lanes),
        TILES[size].scalarTwin(),
        new TieredLoop.Rehearsal(2, 8 * lanes, 2 * lanes, 0));
  }

  private static void copyAlongRows(int size, int rows, int columns, Matrix target, Matrix source) {
    if (rows > 0) {
      TILES[size].run(Matrix.tile(target, source), rows, columns, 0);
    }
  }
}
