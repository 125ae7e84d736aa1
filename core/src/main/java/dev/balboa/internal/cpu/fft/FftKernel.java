package dev.balboa.internal.cpu.fft;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.storage.LruCache;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.machine.Workers;
import java.util.Arrays;

/** Fourier transforms along the last axis, in float32 or float64. */
public final class FftKernel {
  private static final int MOST_PLANS = 32;

  /** A plan takes from 6 to 90 bytes for each point, the most for a prime length. */
  private static final long MOST_POINTS = 1 << 21;

  /**
   * Longer signals would not stay in the cache side by side, and fewer would not fill the vectors.
   */
  private static final int LONGEST_TOGETHER = 4096;

  private static final int FEWEST_TOGETHER = 8;

  private record Key(DType type, FftKind kind, int length, boolean isAlone) {}

  private static final LruCache<Key, FftPlan> PLANS =
      new LruCache<>(MOST_PLANS, MOST_POINTS, Key::length);

  private FftKernel() {}

  /** Transforms lines of length n. A complex input or result is its real and its imaginary part. */
  public static void run(FftKind kind, int n, Dense[] inputs, Dense[] results) {
    long[] batch = results[0].shape().slice(0, results[0].rank() - 1).toArray();
    long lines = Shape.of(batch).numElements();
    if (lines == 0) {
      return;
    }
    DType type = results[0].dtype();
    int points = FftPlan.complexLength(kind, n);
    int longest = Stockham.takes(points) ? points : Bluestein.paddedLength(points);
    boolean isAlone =
        longest > LONGEST_TOGETHER || (lines < FEWEST_TOGETHER && longest >= FourStep.SHORTEST);
    FftPlan plan =
        PLANS.computeIfAbsent(
            new Key(type, kind, n, isAlone), _ -> new FftPlan(type, kind, n, isAlone));
    try (Workspace work = new Workspace()) {
      // Lines that follow one another evenly only along the last axis of the batch stay in its
      // rows.
      boolean inRows =
          batch.length > 0
              && batch[batch.length - 1] >= 2 * FEWEST_TOGETHER
              && !areContiguous(inputs);
      Operand[] in =
          Arrays.stream(inputs)
              .map(part -> inRows || lines == 1 ? work.operand(part) : dense(work, part))
              .toArray(Operand[]::new);
      Operand[] out = Arrays.stream(results).map(work::target).toArray(Operand[]::new);
      Strips strips =
          new Strips(
              batch,
              inRows ? batch[batch.length - 1] : lines,
              isAlone ? 1 : Stockham.widthFor(longest, type.byteSize()));
      Workers.split(
          strips.count(lines),
          isAlone && lines < Workers.count()
              ? 0
              : 500 + 0.5 * type.byteSize() * longest * Math.min(strips.width, lines),
          (start, end) -> {
            for (long strip = start; strip < end; strip++) {
              plan.run(
                  strips.signals(out, strip), strips.signals(in, strip), strips.widthOf(strip));
            }
          });
    }
  }

  private static boolean areContiguous(Dense[] parts) {
    return Arrays.stream(parts).allMatch(Dense::isContiguous);
  }

  private static Operand dense(Workspace work, Dense part) {
    return Operand.dense(
        work.contiguous(part, part.dtype()), part.shape().toArray(), part.dtype().byteSize());
  }

  /**
   * The lines of a batch, as many at a time as are transformed together.
   *
   * @param run so many lines follow one another evenly
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Strips(long[] batch, long run, int width) {
    long count(long lines) {
      return lines / run * Math.ceilDiv(run, width);
    }

    int widthOf(long strip) {
      return (int) Math.min(width, run - strip % Math.ceilDiv(run, width) * width);
    }

    Signals signals(Operand[] parts, long strip) {
      long first =
          strip / Math.ceilDiv(run, width) * run + strip % Math.ceilDiv(run, width) * width;
      return new Signals(matrix(parts[0], first), matrix(parts[parts.length - 1], first));
    }

    private Matrix matrix(Operand part, long first) {
      long[] strides = part.strides();
      return new Matrix(
          part.addressAt(batch, batch.length, first),
          strides[batch.length],
          batch.length == 0 ? 0 : strides[batch.length - 1]);
    }
  }
}
