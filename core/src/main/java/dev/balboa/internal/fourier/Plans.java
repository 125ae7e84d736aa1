package dev.balboa.internal.fourier;

import dev.balboa.internal.relocated.jlargearrays.ConcurrencyUtils;
import dev.balboa.internal.relocated.jtransforms.fft.DoubleFFT_1D;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** JTransforms' tables for the lengths that were used last. Threads may share a plan. */
final class Plans {
  private static final int MOST_PLANS = 32;

  /** A plan takes from 8 to 160 bytes for each point, the most for a prime length. */
  private static final long MOST_POINTS = 1 << 21;

  private static final LinkedHashMap<Integer, DoubleFFT_1D> RECENT =
      new LinkedHashMap<>(MOST_PLANS, 0.75f, true);

  static {
    // Our workers share out a batch. The library's own pool would compete with them.
    ConcurrencyUtils.setNumberOfThreads(1);
  }

  private Plans() {}

  static DoubleFFT_1D of(int length) {
    DoubleFFT_1D plan = find(length);
    if (plan == null) {
      plan = new DoubleFFT_1D(length);
      keep(length, plan);
    }
    return plan;
  }

  private static synchronized @Nullable DoubleFFT_1D find(int length) {
    return RECENT.get(length);
  }

  /** The newest plan stays whatever its size, since a long transform is usually repeated. */
  private static synchronized void keep(int length, DoubleFFT_1D plan) {
    RECENT.put(length, plan);
    while (RECENT.size() > MOST_PLANS || (RECENT.size() > 1 && points() > MOST_POINTS)) {
      RECENT.pollFirstEntry();
    }
  }

  private static long points() {
    return RECENT.keySet().stream().mapToLong(Integer::longValue).sum();
  }
}
