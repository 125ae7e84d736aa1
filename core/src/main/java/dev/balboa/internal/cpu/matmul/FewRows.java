package dev.balboa.internal.cpu.matmul;

import dev.balboa.DType;
import dev.balboa.kernels.DirectMatmul;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Workers;

/**
 * A few rows times a large float64 matrix, which is read where it lies. Packing it would take
 * longer than the product.
 */
final class FewRows {
  private static final int MOST_ROWS = 4;

  /** A smaller matrix is packed from the cache. */
  private static final long LEAST_ELEMENTS = 1 << 18;

  /** A band's width is a multiple of this. */
  private static final long STEP = 64;

  private static final long WIDEST_BAND = 1024;

  /** A core reads a double from memory in about this time. */
  private static final double NANOS_PER_ELEMENT = 0.4;

  private FewRows() {}

  static boolean suits(Gemm product, Matrix b) {
    return product.type() == DType.FLOAT64
        && product.m() <= MOST_ROWS
        && product.n() >= 4 * STEP
        && product.n() * product.k() >= LEAST_ELEMENTS
        && b.columnStride() == Double.BYTES;
  }

  /** Each element is summed in order, however the columns are divided. */
  static void run(Gemm product, Matrix result, Matrix a, Matrix b) {
    long n = product.n();
    long width = Math.min(WIDEST_BAND, Math.ceilDiv(n, STEP * Workers.count()) * STEP);
    Workers.split(
        Math.ceilDiv(n, width),
        NANOS_PER_ELEMENT * width * product.k(),
        (first, last) -> {
          for (long column = first * width; column < Math.min(n, last * width); column += width) {
            DirectMatmul.of(Element.FLOAT64)
                .runInBands(
                    (int) product.m(),
                    (int) Math.min(width, n - column),
                    product.k(),
                    result.from(0, column),
                    a,
                    b.from(0, column));
          }
        });
  }
}
