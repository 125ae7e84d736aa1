package dev.balboa.internal.storage;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** Has the JVM collect its whole heap, and knows what that costs the host. */
final class FullCollection {
  /** A full collection of an almost empty heap takes about this long. */
  private static final long BASE_NANOS = 3_000_000;

  /** The time for a smaller heap is mostly noise. */
  private static final long LEAST_MEASURED_BYTES = 64 << 20;

  /** No host would notice a pause of this length beside its young ones. */
  private static final long SHORT_PAUSE_NANOS = 50_000_000;

  /** Collections that can wait take at most one part in so many of the time. */
  private static final int PAUSE_SHARE = 100;

  // Lost updates to these only make an estimate older.
  private static volatile double nanosPerHeapByte = 1;
  private static volatile long lastEnd = System.nanoTime() - PAUSE_SHARE * SHORT_PAUSE_NANOS;

  private FullCollection() {}

  /** Collects by whatever means this JVM allows. */
  static void run() {
    long start = System.nanoTime();
    Canary canary = new Canary();
    System.gc();
    if (!canary.isDead()) {
      runByCommand();
    }
    if (JavaHeap.KIND == JavaHeap.Kind.CONCURRENT) {
      // Shenandoah ignores the command too. A cycle that is under way may spare the canary.
      JavaHeap.fill(2 * JavaHeap.MAX_BYTES, canary);
    }
    lastEnd = System.nanoTime();
    long heapBytes = JavaHeap.bytesInUse();
    if (heapBytes >= LEAST_MEASURED_BYTES) {
      nanosPerHeapByte = (double) (lastEnd - start) / heapBytes;
    }
  }

  /** Returns whether the last collection is long enough ago, given how long one would take now. */
  static boolean isAffordable() {
    return expectedNanos() * PAUSE_SHARE <= System.nanoTime() - lastEnd;
  }

  /** Returns whether a collection is affordable, and so short that it needs little reason. */
  static boolean isCheap() {
    return expectedNanos() <= SHORT_PAUSE_NANOS && isAffordable();
  }

  /** Returns how long a collection would take, if all that is on the heap were reachable. */
  static double expectedNanos() {
    return expectedNanos(JavaHeap.bytesInUse());
  }

  /** Returns how long a collection would take, with so many bytes reachable. */
  static double expectedNanos(long bytes) {
    return BASE_NANOS + nanosPerHeapByte * Math.max(0, bytes);
  }

  /**
   * Does what {@code jcmd GC.run} does, which {@code -XX:+DisableExplicitGC} leaves working.
   * Without it, a tensor that had been promoted would hold its memory until the heap filled, or for
   * ever.
   */
  private static void runByCommand() {
    try {
      ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
      ManagementFactory.getPlatformMBeanServer().invoke(commands, "gcRun", null, null);
    } catch (JMException _) {
      // This JVM has no such command. The limit on native memory still holds.
    }
  }
}
