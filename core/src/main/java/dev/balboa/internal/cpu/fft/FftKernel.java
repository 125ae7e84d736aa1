package dev.balboa.internal.cpu.fft;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.internal.storage.LruCache;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Workers;
import dev.balboa.relocated.jlargearrays.ConcurrencyUtils;
import dev.balboa.relocated.jtransforms.fft.DoubleFFT_1D;
import java.util.Arrays;

/** Fourier transforms along the last axis, by JTransforms. */
public final class FftKernel {
  private static final int MOST_PLANS = 32;

  /** A plan takes from 8 to 160 bytes for each point, the most for a prime length. */
  private static final long MOST_POINTS = 1 << 21;

  /** The library's tables, by length. Threads may share one. */
  private static final LruCache<Integer, DoubleFFT_1D> PLANS =
      new LruCache<>(MOST_PLANS, MOST_POINTS, Integer::longValue);

  static {
    // Our workers share out a batch. The library's own pool would compete with them.
    ConcurrencyUtils.setNumberOfThreads(1);
  }

  private FftKernel() {}

  /** Transforms lines of length n. A complex input or result is its real and its imaginary part. */
  public static Dense[] run(FftKind kind, int n, Dense[] inputs, Spec[] specs) {
    Dense[] results = new Dense[specs.length];
    Arrays.setAll(results, i -> Dense.allocate(specs[i]));
    long lines = results[0].shape().numElements() / results[0].size(-1);
    if (lines == 0) {
      return results;
    }
    DoubleFFT_1D plan = PLANS.computeIfAbsent(n, DoubleFFT_1D::new);
    long inBytes = inputs[0].size(-1) * Double.BYTES;
    long outBytes = results[0].size(-1) * Double.BYTES;
    try (Workspace work = new Workspace()) {
      long[] in = new long[inputs.length];
      long[] out = new long[results.length];
      Arrays.setAll(in, i -> work.contiguous(inputs[i], FLOAT64));
      Arrays.setAll(out, i -> work.output(results[i], FLOAT64));
      Workers.split(
          lines,
          50 + n * Math.log(n),
          (start, end) -> {
            double[] buffer = new double[kind.bufferLength(n)];
            for (long line = start; line < end; line++) {
              kind.run(plan, buffer, moved(in, line * inBytes), moved(out, line * outBytes));
            }
          });
    }
    return results;
  }

  private static long[] moved(long[] addresses, long bytes) {
    long[] moved = new long[addresses.length];
    Arrays.setAll(moved, i -> addresses[i] + bytes);
    return moved;
  }
}
