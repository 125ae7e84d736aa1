package dev.balboa.kernels;

import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;
import java.util.Arrays;

/** Kernels that go to, or find, positions along an axis. */
public final class Gathers {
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
            for (long at = i % count; at < count && i < end; at++, i++) {
              long from = origin + Memory.getLong(positions + at * Long.BYTES) * stride;
              long to = result + i * bytes;
              if (bytes == size && size <= Long.BYTES) {
                Memory.setBits(to, size, Memory.getBits(from, size));
              } else if (isDense) {
                Memory.copy(from, to, bytes);
              } else {
                Copies.copy(
                    size, slice, new Operand(to, dense.strides()), new Operand(from, sliceStrides));
              }
            }
          }
        });
  }

  /**
   * Writes the position of the first true byte along the middle axis of a dense array, as a long.
   * Each line along that axis must have one.
   *
   * @param lines the product of the outer and inner sizes
   */
  public static void firstTrue(long lines, long length, long inner, long result, long flags) {
    Workers.split(
        lines,
        2 + length / 4.0,
        (start, end) -> {
          for (long line = start; line < end; line++) {
            long first = flags + line / inner * length * inner + line % inner;
            long at = 0;
            while (inner == 1 && at + Long.BYTES <= length && Memory.getLong(first + at) == 0) {
              at += Long.BYTES;
            }
            while (at < length - 1 && Memory.getByte(first + at * inner) == 0) {
              at++;
            }
            Memory.setLong(result + line * Long.BYTES, at);
          }
        });
  }
}
