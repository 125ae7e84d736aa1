package dev.balboa.internal.storage;

/**
 * Provokes young collections, by filling the young generation with garbage.
 *
 * <p>Filling costs only the caller, where a full collection would stop every thread of the host. It
 * is spread over the last quarter of the budget, so that no call waits for all of it. The budget
 * grows until both the pauses and the filling are a small share of the time.
 *
 * <p>While the heap is almost empty, a brief full collection is taken whenever the young generation
 * has grown. It shrinks the heap, so that the next ones need little filling. A heap that is merely
 * small gets one now and then.
 */
final class YoungPacer implements Pacer {
  private static final double PAUSE_SHARE = 0.03;
  private static final double FILLING_SHARE = 0.3;

  /** A core zeroes some 16 bytes a nanosecond. Timing it would count the first touch of a page. */
  private static final double NANOS_PER_FILLER_BYTE = 0.06;

  /**
   * New pages are slow to touch, so a script's budget grows by a byte for each of these that it has
   * spent collecting.
   */
  private static final double NANOS_PER_NEW_BYTE = 1;

  /** The shares are those of about this much of the recent past. */
  private static final double MEMORY_NANOS = 2e9;

  /**
   * A heap of up to this size is almost empty: a script and its compiler, collected in 10 to 30 ms.
   */
  private static final long ALMOST_EMPTY_BYTES = 24 << 20;

  /** Such a heap may have so many times the pauses. It is a script's, and not a busy server's. */
  private static final double ALMOST_EMPTY_ALLOWANCE = 4;

  /** A call fills no less, or the pacer would be asked about every small tensor. */
  private static final long LEAST_STEP = 1 << 20;

  /** How long some rounds took in nanoseconds, and how much of that went to collecting. */
  private record Costs(double elapsed, double pause, double filling) {
    /** Returns the sums, in which these earlier ones fade. */
    Costs followedBy(Costs next) {
      double kept = Math.exp(-next.elapsed / MEMORY_NANOS);
      return new Costs(
          elapsed * kept + next.elapsed, pause * kept + next.pause, filling * kept + next.filling);
    }

    /** Returns more than 1 if a cost exceeds its share. */
    double load() {
      return Math.max(pause / PAUSE_SHARE, filling / FILLING_SHARE) / elapsed;
    }
  }

  /** The share of the free heap that had to be filled for the last collection. */
  private double edenShare = 0.3;

  /** Whether the next collection is to be a full one. */
  private boolean prefersFull;

  /** The size of the heap when the last round ended. */
  private long heapBytes = Runtime.getRuntime().totalMemory();

  private long lastEnd = System.nanoTime();
  private Costs recent = new Costs(0, 0, 0);

  // Since the last collection.
  private Canary canary = new Canary();
  private double freeBytes = freeBytes();
  private long filled;
  private long nanosSpentFilling;

  private long budget = bounded(0, isAlmostEmpty());

  @Override
  public void pace(long wanted) {
    double progress = (NativePool.newBytes() + wanted - budget * 0.75) / (budget * 0.25);
    if (prefersFull ? progress > 1 : filled >= JavaHeap.MAX_BYTES) {
      // The second case is a collector whose young collections clear no references.
      collectFully();
    } else if (!prefersFull) {
      fillTo(freeBytes * progress);
    }
  }

  private void collectFully() {
    long start = System.nanoTime();
    Collector.collectFully();
    endRound((double) (System.nanoTime() - start), 0);
  }

  private void fillTo(double target) {
    while (filled < Math.min((long) target, JavaHeap.MAX_BYTES)) {
      long start = System.nanoTime();
      filled += JavaHeap.fill(LEAST_STEP, canary);
      long nanos = System.nanoTime() - start;
      if (canary.isDead()) {
        long bytes = filled;
        edenShare = bytes / freeBytes;
        Collector.settleAfterYoung(budget);
        endRound((double) nanos, (double) bytes);
        return;
      }
      nanosSpentFilling += nanos;
      if (isFillingTooSlow()) {
        collectFully();
        return;
      }
    }
  }

  /**
   * Pages that the heap has never used can take a virtual machine a hundred times as long to fill.
   */
  private boolean isFillingTooSlow() {
    return nanosSpentFilling > 2 * FullCollection.expectedNanos(JavaHeap.bytesInUse() - filled)
        && isAlmostEmpty();
  }

  private void endRound(double pauseNanos, double filledBytes) {
    long now = System.nanoTime();
    boolean isAlmostEmpty = isAlmostEmpty();
    double pause = isAlmostEmpty ? pauseNanos / ALMOST_EMPTY_ALLOWANCE : pauseNanos;
    Costs round = new Costs((double) (now - lastEnd), pause, fillingNanos(filledBytes));
    lastEnd = now;
    recent = recent.followedBy(round);
    double load = isAlmostEmpty ? recent.load() : Math.min(recent.load(), round.load());
    // New pages are slow to touch, so the budget grows in small steps, and hardly ever shrinks.
    double factor = load > 1 ? Math.min(1.3, 0.05 + load) : recent.load() < 0.5 ? 0.98 : 1;
    boolean hasPausesToSpare =
        budget < Pacer.mostBudget() || recent.pause() < PAUSE_SHARE * recent.elapsed();
    // The pages that a heap has just gained are new, and slow to fill.
    boolean hasGrown = Runtime.getRuntime().totalMemory() > heapBytes;
    heapBytes = Runtime.getRuntime().totalMemory();
    prefersFull =
        (fillingNanos(freeBytes) > FullCollection.expectedNanos() || (hasGrown && isAlmostEmpty))
            && (isAlmostEmpty ? hasPausesToSpare : FullCollection.isCheap());
    double affordable =
        isAlmostEmpty
            ? budget + (pauseNanos + round.filling()) / NANOS_PER_NEW_BYTE
            : Double.MAX_VALUE;
    budget = bounded(Math.min(budget * factor, affordable), isAlmostEmpty);
  }

  /** Filling more than the budget would be more work than arrays make. */
  private long bounded(double wanted, boolean isAlmostEmpty) {
    double least = Math.max(LEAST_BUDGET, prefersFull || isAlmostEmpty ? 0 : edenBytes());
    return Math.min((long) Math.max(wanted, least), Pacer.mostBudget());
  }

  private static double fillingNanos(double bytes) {
    return bytes * NANOS_PER_FILLER_BYTE;
  }

  private static boolean isAlmostEmpty() {
    return JavaHeap.bytesOutsideEden() <= ALMOST_EMPTY_BYTES;
  }

  private double edenBytes() {
    return edenShare * freeBytes;
  }

  /** The young generation is no larger than this, so filling as much is sure to collect it. */
  private static double freeBytes() {
    return (double) Math.max(LEAST_STEP, Runtime.getRuntime().freeMemory());
  }

  @Override
  public long quietBytes() {
    double progress = prefersFull ? 1 : Math.min(1, filled / freeBytes);
    return (long) (budget * (0.75 + 0.25 * progress));
  }

  @Override
  public void afterCollection() {
    canary = new Canary();
    freeBytes = freeBytes();
    filled = 0;
    nanosSpentFilling = 0;
    prefersFull = false; // The host may have grown since that was decided.
  }

  @Override
  public void afterReturning(long bytes) {
    if (isAlmostEmpty()) {
      budget = bounded((double) (budget - bytes), true);
    }
  }
}
