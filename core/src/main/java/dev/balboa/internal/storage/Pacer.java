package dev.balboa.internal.storage;

/**
 * Gets the JVM to collect before native garbage outgrows its budget. There is one for each kind of
 * collector, and its callers hold the {@link Collector}'s lock.
 */
sealed interface Pacer permits YoungPacer, CyclePacer {
  /** The budget never falls below this, unless the limit on memory is very low. */
  long LEAST_BUDGET = 64 << 20;

  /** Does what is due, given the bytes that the pool is about to grow by. */
  void pace(long wanted);

  /** Returns how many new bytes the pool may have before {@link #pace} has anything to do. */
  long quietBytes();

  /** Notes that a collection has cleared references, whoever asked for it. */
  void afterCollection();

  /**
   * Notes that so many idle bytes have gone back to the system, and would have to be new pages
   * again.
   */
  default void afterReturning(long bytes) {}

  /**
   * Returns the largest budget. Arrays would make about as much garbage on the heap, so a host has
   * no reason to be surprised by it.
   */
  static long mostBudget() {
    long room = MemoryLimit.bytes() - NativePool.survivingBytes();
    long byHeap = Math.max(LEAST_BUDGET, JavaHeap.MAX_BYTES / 3 * 2);
    return Math.min(byHeap, Math.max(room / 2, MemoryLimit.bytes() / 16));
  }
}
