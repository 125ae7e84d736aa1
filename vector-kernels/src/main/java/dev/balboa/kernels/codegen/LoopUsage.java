package dev.balboa.kernels.codegen;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The time that a loop spends in its twin, which decides whether compiling it is worthwhile.
 *
 * <p>A twin's first run is slow whatever its size, so time counts only once the loop is in regular
 * use: when a second job has run it, or it has lasted for a while. Loops that are used once would
 * slow a short program, and fill the compilers' queues and the code cache.
 */
final class LoopUsage {
  /**
   * Compiling takes a tenth of a second or more, which a loop that is hardly used would not repay.
   */
  private static final long WORTHWHILE_NANOS = 3_000_000;

  /**
   * The first loop also pays for compiling the Vector API itself, a second or two of a core. So all
   * loops together must have spent this long in their twins.
   */
  private static final long FIRST_WORTHWHILE_NANOS = 50_000_000;

  /** Until then a loop lasts this long before it counts, since a starting JVM is slow. */
  private static final long FIRST_WAIT_NANOS = 250_000_000;

  private static final long LATER_WAIT_NANOS = 100_000_000;

  /** A loop is a bottleneck if it takes one part in so many of the program's time. */
  private static final int BOTTLENECK_SHARE = 20;

  private static final long NO_JOB = Long.MIN_VALUE;

  private final AtomicLong nanosOfAllLoops;
  private final AtomicLong nanos = new AtomicLong();

  // Threads that race for these write nearly the same values.
  private volatile long countsFrom;
  private volatile long firstJob = NO_JOB;

  /**
   * Starts the count. All times are those of {@link System#nanoTime}.
   *
   * @param nanosOfAllLoops the total that this loop shares with the others
   */
  LoopUsage(long now, AtomicLong nanosOfAllLoops) {
    this.nanosOfAllLoops = nanosOfAllLoops;
    boolean isFirst = nanosOfAllLoops.get() < FIRST_WORTHWHILE_NANOS;
    this.countsFrom = now + (isFirst ? FIRST_WAIT_NANOS : LATER_WAIT_NANOS);
  }

  /**
   * Notes a run of the twin, and returns whether the loop is now worth compiling.
   *
   * @param job a number that is the same for all the tiles of one job
   */
  boolean add(int job, long start, long end) {
    if (start - countsFrom < 0) {
      if (isFirstJob(job)) {
        return false;
      }
      countsFrom = start;
    }
    long own = nanos.addAndGet(end - start);
    long all = nanosOfAllLoops.addAndGet(end - start);
    return own >= WORTHWHILE_NANOS && all >= FIRST_WORTHWHILE_NANOS;
  }

  private boolean isFirstJob(int job) {
    if (firstJob == NO_JOB) {
      firstJob = job;
    }
    return firstJob == job;
  }

  /** Returns whether the program's speed depends on this loop's. */
  boolean isBottleneck(long now) {
    return nanos.get() * BOTTLENECK_SHARE >= now - countsFrom;
  }
}
