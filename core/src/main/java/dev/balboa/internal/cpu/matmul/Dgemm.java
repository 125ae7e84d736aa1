package dev.balboa.internal.cpu.matmul;

import dev.balboa.DType;
import dev.balboa.ffi.Cblas;
import dev.balboa.ffi.OpenBlas;
import dev.balboa.internal.cpu.BlasMatrices;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Cpu;

/**
 * A float64 product on one thread, by OpenBLAS. With AVX2 it is a third quicker than our kernel,
 * and with AVX-512 no quicker.
 */
final class Dgemm {
  /** Whether this processor's float64 products may come here at all. */
  static final boolean SUITS_PROCESSOR = Cpu.VECTOR_BITS < 512;

  /** Smaller products would not repay the call, or loading the library. */
  private static final double FEWEST_TERMS = 1 << 18;

  /** For fewer, our kernel is quicker. */
  private static final int FEWEST_COLUMNS = 12;

  private Dgemm() {}

  static boolean suits(Gemm product, Matrix result) {
    return product.type() == DType.FLOAT64
        && SUITS_PROCESSOR
        && product.n() >= FEWEST_COLUMNS
        && (double) product.m() * product.n() * product.k() >= FEWEST_TERMS
        && product.k() <= Integer.MAX_VALUE
        && BlasMatrices.fit(result, product.m(), product.n())
        && OpenBlas.isAvailable();
  }

  static void run(Gemm product, Matrix result, Matrix a, Matrix b, boolean adds) {
    try (Workspace work = new Workspace()) {
      Cblas.dgemm(
          BlasMatrices.toRead(work, a, Double.BYTES, product.m(), product.k()),
          BlasMatrices.toRead(work, b, Double.BYTES, product.k(), product.n()),
          adds ? 1 : 0,
          BlasMatrices.byRows(result, Double.BYTES, product.m(), product.n()));
    }
  }
}
