package dev.balboa.internal.cpu.matmul;

import dev.balboa.ffi.BlasMatrix;
import dev.balboa.ffi.OneDnn;
import dev.balboa.internal.cpu.BlasMatrices;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;

/** A float32 product on one thread, by oneDNN. */
final class NativeGemm {
  /** For narrow results, oneDNN adds a whole dot product in one chain, which loses its digits. */
  private static final int LONGEST_CHAIN = 4096;

  private NativeGemm() {}

  static void run(Gemm whole, Matrix result, Matrix a, Matrix b, boolean adds) {
    long m = whole.m();
    long n = whole.n();
    BlasMatrix sums = BlasMatrices.byRows(result, Float.BYTES, m, n);
    for (long done = 0; done < whole.k(); done += LONGEST_CHAIN) {
      long depth = Math.min(LONGEST_CHAIN, whole.k() - done);
      try (Workspace work = new Workspace()) {
        BlasMatrix left = BlasMatrices.toRead(work, a.from(0, done), Float.BYTES, m, depth);
        BlasMatrix right = BlasMatrices.toRead(work, b.from(done, 0), Float.BYTES, depth, n);
        OneDnn.sgemm(
            left.byColumns(),
            right.byColumns(),
            m,
            n,
            depth,
            left.address(),
            left.leading(),
            right.address(),
            right.leading(),
            adds || done > 0 ? 1 : 0,
            sums.address(),
            sums.leading());
      }
    }
  }
}
