package dev.balboa.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Times a call in batches, each long enough that reading the clock does not count. */
final class Stopwatch {
  /** A kernel gets its vector loop after a second or two of use. */
  private static final long WARM_UP_NANOS = 3_000_000_000L;

  private static final long MEASURE_NANOS = 1_000_000_000;
  private static final long BATCH_NANOS = 10_000_000;
  private static final int LEAST_BATCHES = 3;

  private final LongSupplier clock;
  private final Supplier<? extends @Nullable Object> call;

  /** Keeps the compiler from dropping a call whose result nobody reads. */
  @SuppressWarnings("unused")
  private volatile @Nullable Object result;

  Stopwatch(LongSupplier clock, Supplier<? extends @Nullable Object> call) {
    this.clock = clock;
    this.call = call;
  }

  Timing measure() {
    long first = run(1);
    long batch = warmUp(first);
    List<Double> seconds = new ArrayList<>();
    long spent = 0;
    while (spent < MEASURE_NANOS || seconds.size() < LEAST_BATCHES) {
      long nanos = run(batch);
      seconds.add(nanos / 1e9 / (double) batch);
      spent += nanos;
    }
    seconds.sort(null);
    double median = seconds.get(seconds.size() / 2);
    return new Timing(
        median, seconds.getFirst(), seconds.getLast(), first / 1e9, batch * seconds.size());
  }

  /** Returns the number of calls for a batch. */
  private long warmUp(long alreadySpent) {
    long batch = 1;
    long spent = alreadySpent;
    while (spent < WARM_UP_NANOS) {
      long nanos = run(batch);
      spent += nanos;
      if (nanos < BATCH_NANOS) {
        batch *= 2;
      }
    }
    return batch;
  }

  private long run(long calls) {
    long start = clock.getAsLong();
    for (long i = 0; i < calls; i++) {
      result = call.get();
    }
    return clock.getAsLong() - start;
  }
}
