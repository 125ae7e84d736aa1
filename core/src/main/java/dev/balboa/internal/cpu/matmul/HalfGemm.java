package dev.balboa.internal.cpu.matmul;

import static dev.balboa.DType.FLOAT32;

import dev.balboa.DType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.TileCopy;

/**
 * A float32 product on one thread, with 16-bit floats on either side. It widens a block at a time,
 * which stays in the cache.
 */
final class HalfGemm {
  private static final long HEIGHT = 1024;
  private static final long DEPTH = 256;
  private static final long WIDTH = 256;

  private HalfGemm() {}

  static void run(Gemm whole, Matrix result, Matrix a, Matrix b, boolean adds) {
    // With few rows the right operand's blocks are thin, so that they are read in long lines.
    boolean streams = whole.m() < DEPTH / 8 && Math.abs(b.columnStride()) < Math.abs(b.rowStride());
    long depth = Math.min(whole.k(), streams ? DEPTH / 8 : DEPTH);
    long width = Math.min(whole.n(), DEPTH * WIDTH / depth);
    long height = Math.min(whole.m(), HEIGHT);
    try (Workspace work = new Workspace()) {
      long leftBlock = work.temporary(blockBytes(height, depth));
      long rightBlock = work.temporary(blockBytes(depth, width));
      for (long row = 0; row < whole.m(); row += height) {
        long m = Math.min(height, whole.m() - row);
        for (long at = 0; at < whole.k(); at += depth) {
          long k = Math.min(depth, whole.k() - at);
          Matrix left = widened(whole.left(), a.from(row, at), m, k, leftBlock);
          for (long column = 0; column < whole.n(); column += width) {
            long n = Math.min(width, whole.n() - column);
            Matrix right = widened(whole.right(), b.from(at, column), k, n, rightBlock);
            new Gemm(FLOAT32, m, n, k)
                .runAlone(result.from(row, column), left, right, adds || at > 0);
          }
        }
      }
    }
  }

  /** Leaves room for a cache line after each row, or after each column. */
  private static long blockBytes(long rows, long columns) {
    return rows * columns * Float.BYTES + Math.max(rows, columns) * TileCopy.CACHE_LINE;
  }

  /** The copy lies the way that the source does, so that vector loops can make it. */
  private static Matrix widened(DType type, Matrix source, long rows, long columns, long block) {
    if (type == FLOAT32) {
      return source;
    }
    if (Math.abs(source.rowStride()) < Math.abs(source.columnStride())) {
      return widened(type, source.transposed(), columns, rows, block).transposed();
    }
    Matrix copy = new Matrix(block, TileCopy.spreadOverCache(columns * Float.BYTES), Float.BYTES);
    Types.converter(type, FLOAT32)
        .run(new long[] {rows, columns}, copy.operand(), source.operand());
    return copy;
  }
}
