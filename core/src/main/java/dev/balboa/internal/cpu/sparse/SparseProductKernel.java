package dev.balboa.internal.cpu.sparse;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;

/**
 * Multiplies a sparse matrix by dense columns, on all threads. Each row is summed by one thread, in
 * float64.
 */
public final class SparseProductKernel {
  /**
   * Several columns take so many entries at a time, which with their rows of the operand stay in
   * the cache.
   */
  private static final int BLOCK = 256;

  private final SparsePattern pattern;
  private final int width;
  private final long values;
  private final long x;
  private final long y;

  private SparseProductKernel(SparsePattern pattern, int width, long values, long x, long y) {
    this.pattern = pattern;
    this.width = width;
    this.values = values;
    this.x = x;
    this.y = y;
  }

  /** Returns the product. Both tensors are float32, or both float64. */
  public static Dense run(SparsePattern pattern, Dense values, Dense x) {
    DType type = x.dtype();
    int width = Math.toIntExact(x.size(1));
    if (width == 2 || width == 3) {
      return (Dense)
          Balboa.concat(
              x.split(width, 1).stream()
                  .<Tensor>map(column -> run(pattern, values, (Dense) column))
                  .toList(),
              1);
    }
    Dense result = Dense.allocate(new Spec(type, Shape.of(pattern.rows(), width)));
    try (Workspace work = new Workspace()) {
      SparseProductKernel kernel =
          new SparseProductKernel(
              pattern,
              width,
              work.contiguous(values, type),
              work.contiguous(x, type),
              work.output(result));
      // A unit of work is an entry or a row, so that neither long nor empty rows pile up on one
      // thread.
      Workers.split(
          (long) pattern.count() + pattern.rows(),
          0.7 * width,
          (start, end) -> kernel.runRows(type == FLOAT64, kernel.rowAt(start), kernel.rowAt(end)));
    }
    return result;
  }

  /** Returns the first row that starts at or after some unit of work. */
  private int rowAt(long unit) {
    int low = 0;
    int high = pattern.rows();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if ((long) pattern.starts[middle] + middle < unit) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private void runRows(boolean isDouble, int first, int last) {
    for (int start = first, end; start < last; start = end) {
      end =
          Math.min(
              last,
              rowAt((long) pattern.starts[start] + start + (width <= 4 ? 64 * BLOCK : BLOCK)));
      if (width == 1) {
        oneColumn(isDouble, start, end);
      } else {
        for (int column = 0; column < width; column += 4) {
          // The last four may overlap those before.
          fourColumns(isDouble, start, end, Math.min(column, width - 4));
        }
      }
    }
  }

  /** Unrolled by hand, since rows are mostly shorter than the lead-in that C2 gives a loop. */
  private void oneColumn(boolean isDouble, int first, int last) {
    int[] starts = pattern.starts;
    int[] indices = pattern.indices;
    long values = this.values;
    long x = this.x;
    long y = this.y;
    int at = starts[first];
    for (int row = first; row < last; row++) {
      double sum = 0;
      int end = starts[row + 1];
      for (; end - at >= 4; at += 4) {
        sum +=
            (term(isDouble, values, x, indices, at) + term(isDouble, values, x, indices, at + 1))
                + (term(isDouble, values, x, indices, at + 2)
                    + term(isDouble, values, x, indices, at + 3));
      }
      if (end - at >= 2) {
        sum += term(isDouble, values, x, indices, at) + term(isDouble, values, x, indices, at + 1);
        at += 2;
      }
      if (at != end) {
        sum += term(isDouble, values, x, indices, at++);
      }
      set(isDouble, y, row, sum);
    }
  }

  private static double term(boolean isDouble, long values, long x, int[] indices, int at) {
    return get(isDouble, values, at) * get(isDouble, x, indices[at]);
  }

  private void fourColumns(boolean isDouble, int first, int last, int column) {
    int[] starts = pattern.starts;
    int[] indices = pattern.indices;
    long values = this.values;
    long x = this.x;
    long y = this.y;
    long width = this.width;
    long at = starts[first];
    for (int row = first; row < last; row++) {
      double a = 0;
      double b = 0;
      double c = 0;
      double d = 0;
      for (int end = starts[row + 1]; (int) at - end < 0; at++) {
        double entry = get(isDouble, values, at);
        long from = indices[(int) at] * width + column;
        a += entry * get(isDouble, x, from);
        b += entry * get(isDouble, x, from + 1);
        c += entry * get(isDouble, x, from + 2);
        d += entry * get(isDouble, x, from + 3);
      }
      long to = row * width + column;
      set(isDouble, y, to, a);
      set(isDouble, y, to + 1, b);
      set(isDouble, y, to + 2, c);
      set(isDouble, y, to + 3, d);
    }
  }

  private static double get(boolean isDouble, long address, long index) {
    return isDouble
        ? Memory.getDouble(address + index * Double.BYTES)
        : Memory.getFloat(address + index * Float.BYTES);
  }

  private static void set(boolean isDouble, long address, long index, double value) {
    if (isDouble) {
      Memory.setDouble(address + index * Double.BYTES, value);
    } else {
      Memory.setFloat(address + index * Float.BYTES, (float) value);
    }
  }
}
