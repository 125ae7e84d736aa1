package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Dnnl;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Objects;

/**
 * The oneDNN library, loaded on first use. It always runs on the calling thread alone, and any
 * number of threads may call it at once.
 *
 * <p>{@code -Dbalboa.onednn=off} turns it off, and {@code -Dbalboa.onednn.path=FILE} names a
 * library to use in place of the bundled one.
 */
public final class OneDnn {
  /**
   * The most terms that oneDNN is given for one sum. It may add them one after another in float32,
   * and the error of such a sum grows with its length.
   */
  public static final int LONGEST_SUM = 1 << 14;

  /** A bit of {@code dnnl_cpu_isa_t}. */
  private static final int AVX512 = 0x20;

  private static final Loader.Outcome OUTCOME = Loader.load();

  private static final boolean IS_X86 =
      OperatingSystem.CURRENT.platform(System.getProperty("os.arch")).endsWith("x86_64");

  private OneDnn() {}

  /**
   * Returns whether oneDNN can be used. Everything else here needs it, except {@link #describe}.
   */
  public static boolean isAvailable() {
    return OUTCOME.symbols() != null;
  }

  /**
   * Returns whether {@link #sgemm} is worth calling. oneDNN has kernels for it on x86-64 alone, and
   * on Arm runs a plain loop, far slower than our vector kernel.
   */
  public static boolean hasFastSgemm() {
    return IS_X86 && isAvailable();
  }

  /** Returns whether oneDNN's kernels use AVX-512. It must be available. */
  public static boolean hasAvx512() {
    return (Dnnl.dnnl_get_effective_cpu_isa() & AVX512) != 0;
  }

  /** Returns oneDNN's version and instruction set, or why it is off. */
  public static String describe() {
    return OUTCOME.description();
  }

  /**
   * Computes {@code C = op(A) op(B) + beta C} on row-major matrices, where {@code op(A)} is {@code
   * m} by {@code k} and {@code op(B)} is {@code k} by {@code n}. With a {@code beta} of 0, C is not
   * read.
   *
   * <p>Each leading dimension is the distance in elements between the rows of the matrix as stored.
   * It must be at least the length of those rows, even if there is only one.
   */
  public static void sgemm(
      boolean transposeA,
      boolean transposeB,
      long m,
      long n,
      long k,
      long a,
      long lda,
      long b,
      long ldb,
      float beta,
      long c,
      long ldc) {
    requireAvailable();
    // Not OneThread.run, whose lambda would be allocated for platform threads too.
    if (Thread.currentThread().isVirtual()) {
      CarrierPin.run(() -> multiply(transposeA, transposeB, m, n, k, a, lda, b, ldb, beta, c, ldc));
    } else {
      multiply(transposeA, transposeB, m, n, k, a, lda, b, ldb, beta, c, ldc);
    }
  }

  private static void multiply(
      boolean transposeA,
      boolean transposeB,
      long m,
      long n,
      long k,
      long a,
      long lda,
      long b,
      long ldb,
      float beta,
      long c,
      long ldc) {
    int threads = OneThread.limit();
    try {
      int status =
          Dnnl.dnnl_sgemm(
              (byte) (transposeA ? 'T' : 'N'),
              (byte) (transposeB ? 'T' : 'N'),
              m,
              n,
              k,
              1,
              MemorySegment.ofAddress(a),
              lda,
              MemorySegment.ofAddress(b),
              ldb,
              beta,
              MemorySegment.ofAddress(c),
              ldc);
      if (status != Dnnl.dnnl_success()) {
        Status.check(status, "multiply %s x %s by %s x %s floats".formatted(m, k, k, n));
      }
    } finally {
      OneThread.restore(threads);
    }
  }

  static void requireAvailable() {
    if (!isAvailable()) {
      throw new IllegalStateException(describe());
    }
  }

  /** The symbols of oneDNN and of the libraries that it uses. */
  static SymbolLookup symbols() {
    return Objects.requireNonNull(OUTCOME.symbols(), describe());
  }
}
