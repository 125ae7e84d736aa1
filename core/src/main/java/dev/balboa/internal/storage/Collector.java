package dev.balboa.internal.storage;

import org.jspecify.annotations.Nullable;

/**
 * Gets back the blocks of unreachable tensors, at little cost to the rest of the JVM.
 *
 * <p>The JVM sees only the few heap bytes of a large tensor, so by itself it may collect far too
 * late. This uses every collection that happens anyway, and has a {@link Pacer} bring one about
 * when a budget of new native bytes is spent. A full collection is kept for tensors that have been
 * promoted: when they have doubled, when many lie unused, and at the limit on memory.
 */
final class Collector {
  /** A small program never gets this far, and so loads none of the management classes. */
  private static final long FIRST_QUIET_BYTES = 16 << 20;

  /** Less unused memory than this is not worth a collection. */
  private static final long LEAST_SUSPECT_BYTES = 128 << 20;

  /** A budget that has not been spent for so long says little about the program. */
  private static final long RECENT_NANOS = 60_000_000_000L;

  private static volatile long quietBytes = FIRST_QUIET_BYTES;

  private static volatile boolean allowsEviction;

  // Guarded by the class.
  private static @Nullable Pacer pacer;
  private static Canary canary = new Canary();
  private static long survivorsOfFull;
  private static long lastPaced;

  private Collector() {}

  /** Returns how many new bytes the pool may have without calling {@link #beforeGrowing}. */
  static long quietBytes() {
    return quietBytes;
  }

  /**
   * Returns whether garbage has called for a collection, and the last one left most of the limit
   * free. A recipe may keep tensors that are otherwise garbage for two more collections.
   */
  static boolean allowsEviction() {
    return allowsEviction;
  }

  /** Does what is due before the pool grows by so many bytes. Other threads that do so wait. */
  static synchronized void beforeGrowing(long wanted) {
    sweepIfCollected();
    if (wanted > 0 && NativePool.newBytes() + wanted > quietBytes) {
      pace(wanted);
    }
  }

  /** Lets the pacer do what is due, whether or not the pool is growing. */
  static synchronized void pace(long wanted) {
    sweepIfCollected();
    if (JavaHeap.KIND == JavaHeap.Kind.NONE) {
      quietBytes = Long.MAX_VALUE;
      return;
    }
    if (pacer == null) {
      pacer = JavaHeap.KIND == JavaHeap.Kind.CONCURRENT ? new CyclePacer() : new YoungPacer();
    }
    lastPaced = System.nanoTime();
    pacer.pace(wanted);
    quietBytes = pacer.quietBytes();
  }

  /** Returns about the budget for new bytes, if the program has lately spent it, and else 0. */
  static synchronized long recentBudget() {
    return pacer != null && System.nanoTime() - lastPaced < RECENT_NANOS ? quietBytes / 3 * 4 : 0;
  }

  /** Takes back what the JVM has found unreachable since the last sweep. */
  static synchronized void sweepIfCollected() {
    if (canary.isDead()) {
      sweep();
    }
  }

  private static void sweep() {
    canary = new Canary();
    NativePool.sweep();
    if (pacer != null) {
      pacer.afterCollection();
      quietBytes = pacer.quietBytes();
      allowsEviction = MemoryLimit.allows(4 * NativePool.use().leasedBytes());
    }
  }

  /** Notes that so many idle bytes have gone back to the system. */
  static synchronized void afterReturning(long bytes) {
    if (pacer != null && bytes > 0) {
      pacer.afterReturning(bytes);
      quietBytes = pacer.quietBytes();
    }
  }

  /** Counts what a young collection has left as surviving, and goes on if that is too much. */
  static synchronized void settleAfterYoung(long budget) {
    sweep();
    NativePool.settle(Long.MAX_VALUE);
    long growth = NativePool.survivingBytes() - 2 * survivorsOfFull;
    // Arrays too would fill the old generation before anything was done about them.
    if (growth > JavaHeap.MAX_BYTES / 2 + budget || (growth > budget && FullCollection.isCheap())) {
      collectFully();
    }
  }

  /** Counts what is left of the bytes that were new when a concurrent cycle began as surviving. */
  static synchronized void settleAfterCycle(long unsettled) {
    long before = NativePool.newBytes();
    sweep();
    NativePool.settle(unsettled - (before - NativePool.newBytes()));
  }

  static synchronized void collectFully() {
    FullCollection.run();
    sweep();
    NativePool.settle(Long.MAX_VALUE);
    survivorsOfFull = NativePool.survivingBytes();
  }

  /**
   * Collects if much memory has lain unused for a while, as a dropped model's does. Nothing else
   * would free it in a program that has stopped making native garbage.
   */
  static void collectSuspects() {
    if (NativePool.suspectBytes() < LEAST_SUSPECT_BYTES) {
      return;
    }
    if (JavaHeap.KIND == JavaHeap.Kind.PAUSING && !FullCollection.isCheap()) {
      JavaHeap.fill(JavaHeap.MAX_BYTES, new Canary());
      sweepIfCollected();
    }
    long suspect = NativePool.suspectBytes();
    if (suspect < Math.max(LEAST_SUSPECT_BYTES, JavaHeap.bytesInUse() / 2)) {
      NativePool.acquitSuspects();
    } else if (FullCollection.isAffordable()) {
      FullCollection.run(); // Without the lock, since a concurrent cycle may be long.
      sweepIfCollected();
      NativePool.acquitSuspects();
    }
  }
}
