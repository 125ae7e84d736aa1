package dev.balboa.internal.cpu.matmul;

import dev.balboa.DType;
import dev.balboa.ffi.BlasMatrix;
import dev.balboa.ffi.OneDnn;
import dev.balboa.internal.cpu.BlasMatrices;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.TileCopy;
import dev.balboa.kernels.machine.Memory;

/**
 * A float32 product on one thread, by oneDNN.
 *
 * <p>Without AVX-512, oneDNN reads the operands of all but the largest products where they lie. If
 * the terms of a sum are a multiple of 1 KB apart, they crowd into a few sets of the cache, and the
 * product takes twice as long. Such an operand is copied, a block at a time, to a better stride.
 */
final class Sgemm {
  /** For narrow results, oneDNN adds a whole dot product in one chain, which loses its digits. */
  private static final int LONGEST_CHAIN = 4096;

  /** So many terms of a copied operand stay in the level 2 cache. */
  private static final int COPIED_DEPTH = 256;

  private static final int CROWDED_BYTES = 1024;

  /** A copy pays if each of its elements is used so many times. */
  private static final int FEWEST_USES = 8;

  private static final int FEW_ROWS = 64;
  private static final long LARGE_WEIGHTS = 1 << 19;
  private static final long UNCACHED_WEIGHTS = 1 << 22;

  private static final boolean READS_IN_PLACE = OneDnn.hasFastSgemm() && !OneDnn.hasAvx512();

  private Sgemm() {}

  static boolean suits(Gemm product, Matrix result) {
    return product.type() == DType.FLOAT32
        && BlasMatrices.fit(result, product.m(), product.n())
        && OneDnn.hasFastSgemm();
  }

  /**
   * With a few rows, oneDNN takes up to three times as long over large weights whose columns are
   * dense as it does over the transposed product, where it reads them once and in order. With very
   * few, it passes over the weights once for every four rows, which costs less.
   */
  static boolean prefersTransposed(Gemm product, Matrix result, Matrix b) {
    long weights = product.n() * product.k();
    return product.left() == DType.FLOAT32
        && product.right() == DType.FLOAT32
        && b.rowStride() == Float.BYTES
        && product.m() >= (weights >= UNCACHED_WEIGHTS ? 8 : 13)
        && product.m() <= FEW_ROWS
        && weights >= LARGE_WEIGHTS
        && Math.min(product.n(), product.k()) >= 8 * product.m()
        && suits(product, result);
  }

  static void run(Gemm whole, Matrix result, Matrix a, Matrix b, boolean adds) {
    long m = whole.m();
    long n = whole.n();
    BlasMatrix sums = BlasMatrices.byRows(result, Float.BYTES, m, n);
    long step = isCrowded(a.transposed()) || isCrowded(b) ? COPIED_DEPTH : LONGEST_CHAIN;
    for (long done = 0; done < whole.k(); done += step) {
      long depth = Math.min(step, whole.k() - done);
      try (Workspace work = new Workspace()) {
        Matrix left = spread(work, a.from(0, done).transposed(), depth, m, n).transposed();
        Matrix right = spread(work, b.from(done, 0), depth, n, m);
        multiply(
            BlasMatrices.toRead(work, left, Float.BYTES, m, depth),
            BlasMatrices.toRead(work, right, Float.BYTES, depth, n),
            adds || done > 0,
            sums);
      }
    }
  }

  /** Takes an operand with a row for each term. */
  private static boolean isCrowded(Matrix terms) {
    return READS_IN_PLACE
        && terms.columnStride() == Float.BYTES
        && terms.rowStride() % CROWDED_BYTES == 0;
  }

  /** Returns an operand with a row for each term, or a copy if that is quicker to use so often. */
  private static Matrix spread(Workspace work, Matrix terms, long depth, long width, long uses) {
    if (!isCrowded(terms) || uses < FEWEST_USES) {
      return terms;
    }
    long rowBytes = TileCopy.spreadOverCache(width * Float.BYTES);
    Matrix copy = new Matrix(work.temporary(depth * rowBytes), rowBytes, Float.BYTES);
    for (long row = 0; row < depth; row++) {
      Memory.copy(terms.from(row, 0).address(), copy.from(row, 0).address(), width * Float.BYTES);
    }
    return copy;
  }

  private static void multiply(BlasMatrix left, BlasMatrix right, boolean adds, BlasMatrix sums) {
    OneDnn.sgemm(
        left.byColumns(),
        right.byColumns(),
        sums.rows(),
        sums.columns(),
        left.columns(),
        left.address(),
        left.leading(),
        right.address(),
        right.leading(),
        adds ? 1 : 0,
        sums.address(),
        sums.leading());
  }
}
