package dev.balboa.internal.cpu.matmul;

import dev.balboa.ffi.OneDnn;
import dev.balboa.kernels.machine.Workers;

/**
 * A product of dense matrices of uint8 and int8, by oneDNN. The second lies by columns, which packs
 * faster. No size is 0.
 *
 * @param m the result's rows
 * @param n the result's columns
 * @param k the inner size
 */
public record ByteGemm(long m, long n, long k) {
  /** A core does some 100 multiply-adds of bytes in a nanosecond. */
  private static final double NANOS_PER_TERM = 0.01;

  /** Packing the right operand takes as long as so many rows of the product. */
  private static final int PACKING_ROWS = 32;

  /** Returns whether this processor has an exact kernel. */
  public static boolean isAvailable() {
    return OneDnn.hasExactByteGemm();
  }

  /**
   * Each thread packs all of one operand and a share of the other, so the larger one is divided.
   * The sums are exact, however that falls.
   */
  public void run(long result, long a, long b) {
    long parts = Workers.count();
    boolean byRows = m > n;
    long each = Math.ceilDiv(byRows ? m : n, 16 * parts) * 16;
    Workers.split(
        Math.ceilDiv(byRows ? m : n, each),
        NANOS_PER_TERM * (m + PACKING_ROWS) * n * k / parts,
        (first, last) -> {
          long start = first * each;
          long count = Math.min(last * each, byRows ? m : n) - start;
          if (byRows) {
            OneDnn.byteGemm(count, n, k, a + start * k, b, result + start * n * Integer.BYTES, n);
          } else {
            OneDnn.byteGemm(m, count, k, a, b + start * k, result + start * Integer.BYTES, n);
          }
        });
  }
}
