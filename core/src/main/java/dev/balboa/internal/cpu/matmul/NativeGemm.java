package dev.balboa.internal.cpu.matmul;

import dev.balboa.ffi.OneDnn;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.machine.Bounds;

/** A float32 product on one thread, by oneDNN. */
final class NativeGemm {
  /** For narrow results, oneDNN adds a whole dot product in one chain, which loses its digits. */
  private static final int LONGEST_CHAIN = 4096;

  private NativeGemm() {}

  static void run(Gemm whole, Matrix result, Matrix a, Matrix b, boolean adds) {
    long m = whole.m();
    long n = whole.n();
    long leading = result.rowStride() / Float.BYTES;
    for (long done = 0; done < whole.k(); done += LONGEST_CHAIN) {
      long depth = Math.min(LONGEST_CHAIN, whole.k() - done);
      try (Workspace work = new Workspace()) {
        Blas left = Blas.of(work, a.from(0, done), m, depth);
        Blas right = Blas.of(work, b.from(done, 0), depth, n);
        OneDnn.sgemm(
            left.transposed(),
            right.transposed(),
            m,
            n,
            depth,
            left.checked(m, depth),
            left.leading(),
            right.checked(depth, n),
            right.leading(),
            adds || done > 0 ? 1 : 0,
            checked(result.address(), m, n, leading),
            leading);
      }
    }
  }

  /** Returns the address of some lines of floats, all of which checked mode has looked at. */
  private static long checked(long address, long lines, long length, long leading) {
    return Bounds.check(address, ((lines - 1) * leading + length) * Float.BYTES);
  }

  /** A float matrix as BLAS takes it: dense one way, with lines that do not overlap. */
  private record Blas(long address, boolean transposed, long leading) {
    static Blas of(Workspace work, Matrix matrix, long rows, long columns) {
      long down = matrix.rowStride() / Float.BYTES;
      long across = matrix.columnStride() / Float.BYTES;
      if ((across == 1 || columns == 1) && (down >= columns || rows == 1)) {
        return new Blas(matrix.address(), false, Math.max(down, columns));
      }
      if ((down == 1 || rows == 1) && across >= rows) {
        return new Blas(matrix.address(), true, across);
      }
      long[] sizes = {rows, columns};
      long copy = work.temporary(rows * columns * Float.BYTES);
      Copies.copy(Float.BYTES, sizes, Operand.dense(copy, sizes, Float.BYTES), matrix.operand());
      return new Blas(copy, false, columns);
    }

    long checked(long rows, long columns) {
      return transposed
          ? NativeGemm.checked(address, columns, rows, leading)
          : NativeGemm.checked(address, rows, columns, leading);
    }
  }
}
