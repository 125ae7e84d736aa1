package dev.balboa.internal.storage;

import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to look for unreachable tensors, and how.
 *
 * <p>The JVM sees only the few heap bytes of a large tensor, so by itself it would collect far too
 * late. When a budget of new native bytes is spent, this provokes a young collection or asks for a
 * full one, whichever has been cheaper. Tensors that were promoted need a full one, which runs
 * whenever the survivors have doubled.
 */
final class Collector {
  private static final long LEAST_BUDGET = 64 << 20;
  private static final long MOST_BUDGET = 384 << 20;

  /** Kernels write some 10 bytes a nanosecond, so this keeps collecting to a fifth of the time. */
  private static final int BUDGET_PER_NANO = 50;

  /** Small enough to be an ordinary young object under every collector. */
  private static final int FILLER_BYTES = 64 << 10;

  /** A full collection of an almost empty heap takes about this long. */
  private static final long FULL_BASE_NANOS = 5_000_000;

  /** Filling pages that the heap has never touched takes so many times as long. */
  private static final int FRESH_PAGE_COST = 3;

  private static long budget = LEAST_BUDGET;
  private static long survivorsOfFull;
  private static double meanNanos;
  private static double youngNanos;

  /** The heap's size when {@link #youngNanos} was measured. */
  private static long youngHeapBytes = Runtime.getRuntime().totalMemory();

  private static double fullNanosPerHeapByte = 0.7;
  private static long heapInUse = heapInUse();

  /** Storing the filler here keeps the compiler from removing its allocation. */
  @SuppressWarnings("unused")
  private static volatile byte @Nullable [] filler;

  private Collector() {}

  /** Collects if a new block would overspend the budget. Other threads that need one wait. */
  static synchronized void collectIfDue(long wanted) {
    if (NativePool.newBytes() + wanted <= budget) {
      return;
    }
    long start = System.nanoTime();
    boolean young = tryYoung(FULL_BASE_NANOS + fullNanosPerHeapByte * heapInUse);
    if (!young || NativePool.settle() > 2 * survivorsOfFull + budget) {
      collectFully();
    }
    // Under G1, a few young collections and a full one take turns, and differ tenfold.
    meanNanos += (System.nanoTime() - start - meanNanos) / (meanNanos == 0 ? 1 : 4);
    long worthwhile = (long) (meanNanos * BUDGET_PER_NANO);
    long most = Math.min(MOST_BUDGET, MemoryLimit.bytes() / 8);
    budget = Math.clamp(worthwhile, Math.min(LEAST_BUDGET, most), most);
  }

  static synchronized void collectFully() {
    long start = System.nanoTime();
    FullCollection.run();
    heapInUse = heapInUse();
    fullNanosPerHeapByte =
        Math.max(0, System.nanoTime() - start - FULL_BASE_NANOS) / (double) (heapInUse + 1);
    NativePool.sweep();
    survivorsOfFull = NativePool.settle();
  }

  /** Fills the young generation until it is collected, unless that takes longer than a full one. */
  private static boolean tryYoung(double fullNanos) {
    // G1 grows the heap after a few young collections, and shrinks it in a full one.
    long heapBytes = Runtime.getRuntime().totalMemory();
    double growth = (double) heapBytes / youngHeapBytes;
    if (youngNanos * (growth > 1 ? 1 + (growth - 1) * FRESH_PAGE_COST : growth) > fullNanos) {
      youngNanos *= 0.9; // So that it gets another try, in case the heap has changed.
      return false;
    }
    youngHeapBytes = heapBytes;
    long start = System.nanoTime();
    WeakReference<Object> canary = new WeakReference<>(new Object());
    while (!canary.refersTo(null)) {
      filler = new byte[FILLER_BYTES];
      if (System.nanoTime() - start > fullNanos && !canary.refersTo(null)) {
        youngNanos = 2 * fullNanos;
        return false;
      }
    }
    youngNanos = (double) (System.nanoTime() - start);
    heapInUse = heapInUse();
    NativePool.sweep();
    return true;
  }

  private static long heapInUse() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
