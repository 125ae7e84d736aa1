package dev.balboa.internal.storage;

/**
 * Decides when a large tensor that no scope owns goes on the Java heap.
 *
 * <p>That is slower, since kernels work on copies. But a concurrent collector frees an array far
 * sooner than it tells us that a native block is unreachable.
 */
final class HeapSpill {
  /** The host keeps the rest of its heap, however many of these tensors stay reachable. */
  private static final double MOST_OCCUPANCY = 0.7;

  private static final int LARGEST_SHARE = 32;

  /** Asking the heap for its occupancy takes microseconds, so it is done once for so many bytes. */
  private static final long STEP = 1 << 20;

  private static volatile boolean isCongested;

  // Guarded by the class.
  private static long sinceCheck;
  private static boolean hasRoom = true;

  private HeapSpill() {}

  /** Notes whether native garbage has spent its budget while no collection is in sight. */
  static void setCongested(boolean congested) {
    isCongested = congested;
  }

  /** Returns whether so many bytes are to go on the heap. */
  static boolean takes(long bytes) {
    return isCongested
        && bytes <= Math.min(JavaHeap.MAX_BYTES / LARGEST_SHARE, Integer.MAX_VALUE / 2)
        && admits(bytes);
  }

  private static boolean admits(long bytes) {
    long due;
    boolean admitted;
    synchronized (HeapSpill.class) {
      sinceCheck += bytes;
      if (sinceCheck < STEP) {
        return hasRoom;
      }
      due = sinceCheck;
      sinceCheck = 0;
      hasRoom = JavaHeap.bytesAfterCollection() < MOST_OCCUPANCY * JavaHeap.MAX_BYTES;
      admitted = hasRoom;
    }
    // Occupancy is known only after a collection. This garbage brings the next one about, before
    // reachable tensors can have taken more than half of the free heap.
    JavaHeap.fill(due, new Canary());
    Collector.pace(0);
    return admitted;
  }
}
