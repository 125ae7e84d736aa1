package dev.balboa.internal.cpu.norm;

import static dev.balboa.kernels.formula.Element.FLOAT32;

import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.ReductionKernel;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.machine.Memory;
import java.util.List;

/**
 * Finds out whether oneDNN's squares overflowed as it normalised some rows. Such a row comes out as
 * nothing but the offset and NaN, which is much quicker to look for than the cause.
 */
final class RowOverflow {
  /** So many elements of a row are looked at, before the squares are summed to be sure. */
  private static final int PROBES = 32;

  private static final ReductionKernel SQUARES =
      ReductionKernel.of(
          "squares", List.of(FLOAT32), FLOAT32, x -> x.get(0).mul(x.get(0)), Expr::add, 0);

  private RowOverflow() {}

  /** Takes the addresses of dense float32 rows, of their results, and of the offset. */
  static boolean occurred(long x, long y, long offset, long rows, long length) {
    for (long row = 0; row < rows; row++) {
      if (startsBlank(y + row * length * Float.BYTES, offset, length)) {
        return squaresOverflow(x, rows * length);
      }
    }
    return false;
  }

  private static boolean startsBlank(long row, long offset, long length) {
    for (long at = 0; at < Math.min(length, PROBES) * Float.BYTES; at += Float.BYTES) {
      if (Math.abs(Memory.getFloat(row + at) - Memory.getFloat(offset + at)) > 0) {
        return false;
      }
    }
    return true;
  }

  private static boolean squaresOverflow(long x, long count) {
    try (Workspace work = new Workspace()) {
      long[] size = {count};
      long total = work.temporary(Float.BYTES);
      SQUARES.run(size, new boolean[] {true}, total, Operand.dense(x, size, Float.BYTES));
      return !Float.isFinite(Memory.getFloat(total));
    }
  }
}
