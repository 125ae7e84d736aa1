package dev.balboa.internal.storage;

/**
 * Asks a concurrent collector for cycles.
 *
 * <p>These collectors clear references only when they have marked the whole heap. If that is quick,
 * the caller waits for it. But it can take seconds and a core. Such cycles are spaced out and run
 * from a thread of their own, and meanwhile new tensors {@linkplain HeapSpill go on the heap}.
 */
final class CyclePacer implements Pacer {
  private static final long QUICK_NANOS = 100_000_000;

  /** Slow cycles take at most one part in so many of the time. */
  private static final int CYCLE_SHARE = 10;

  private static final long BUDGET = 6 * LEAST_BUDGET;
  private static final long STEP = 1 << 20;

  // The thread of a slow cycle writes these too.
  private volatile long cycleNanos = (long) FullCollection.expectedNanos();
  private volatile long nextStart = System.nanoTime() + CYCLE_SHARE * cycleNanos;
  private volatile boolean isRunning;

  @Override
  public void pace(long wanted) {
    long newBytes = NativePool.newBytes();
    long most = Pacer.mostBudget();
    if (newBytes + wanted <= Math.min(BUDGET, most / 2)) {
      HeapSpill.setCongested(false);
    } else if (isQuick() || newBytes > Math.max(most, NativePool.survivingBytes())) {
      long start = System.nanoTime();
      Collector.collectFully();
      noteCycle(start);
    } else {
      HeapSpill.setCongested(true);
      if (!isRunning && System.nanoTime() - nextStart >= 0) {
        isRunning = true;
        Janitor.threads("balboa-collector").newThread(() -> runCycle(newBytes)).start();
      }
    }
  }

  /** Marking takes about a nanosecond a byte, and the host may have grown since the last cycle. */
  private boolean isQuick() {
    return cycleNanos <= QUICK_NANOS && JavaHeap.bytesAfterCollection() <= QUICK_NANOS;
  }

  private void runCycle(long unsettled) {
    long start = System.nanoTime();
    Canary canary = new Canary();
    System.gc();
    // If explicit collection is off, asking again is no use: the spilt tensors bring cycles about.
    if (canary.isDead()) {
      noteCycle(start);
      Collector.settleAfterCycle(unsettled);
      isRunning = false;
    }
  }

  private void noteCycle(long start) {
    cycleNanos = System.nanoTime() - start;
    nextStart = start + CYCLE_SHARE * cycleNanos;
  }

  @Override
  public long quietBytes() {
    return Math.max(Math.min(BUDGET, Pacer.mostBudget() / 2), NativePool.newBytes() + STEP);
  }

  @Override
  public void afterCollection() {
    HeapSpill.setCongested(false);
  }
}
