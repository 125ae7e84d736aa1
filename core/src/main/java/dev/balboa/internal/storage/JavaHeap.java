package dev.balboa.internal.storage;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is known of the JVM's heap and its collector, and the one way to provoke that. */
final class JavaHeap {
  /** How the JVM's collector finds unreachable objects. */
  enum Kind {
    /** G1, Parallel and Serial: in short young pauses, and in long full ones. */
    PAUSING,
    /** ZGC and Shenandoah: in cycles that mark the whole heap while the program runs. */
    CONCURRENT,
    /** Epsilon, which never collects. */
    NONE
  }

  static final Kind KIND = kindOf(ManagementFactory.getGarbageCollectorMXBeans());
  static final long MAX_BYTES = Runtime.getRuntime().maxMemory();

  /** Small enough to be an ordinary young object under every collector. */
  static final int FILLER_BYTES = 64 << 10;

  private static final List<MemoryPoolMXBean> POOLS =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP)
          .toList();

  /** Storing the filler here keeps the compiler from removing its allocation. */
  @SuppressWarnings("unused")
  private static volatile byte @Nullable [] filler;

  private JavaHeap() {}

  private static Kind kindOf(List<GarbageCollectorMXBean> collectors) {
    String name = collectors.isEmpty() ? "" : collectors.getFirst().getName();
    if (name.startsWith("ZGC") || name.startsWith("Shenandoah")) {
      return Kind.CONCURRENT;
    }
    return name.startsWith("Epsilon") ? Kind.NONE : Kind.PAUSING;
  }

  /**
   * Makes garbage on the heap, up to so many bytes or until a collection kills the canary. Returns
   * the bytes made.
   */
  static long fill(long bytes, Canary canary) {
    long filled = 0;
    while (filled < bytes && KIND != Kind.NONE && !canary.isDead()) {
      filler = new byte[FILLER_BYTES];
      filled += FILLER_BYTES;
    }
    return filled;
  }

  /** Returns the bytes in use, garbage included. */
  static long bytesInUse() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  /**
   * Returns the bytes that a pausing collector has kept or promoted, which is about what is alive.
   */
  static long bytesOutsideEden() {
    return POOLS.stream()
        .filter(pool -> !pool.getName().contains("Eden"))
        .mapToLong(pool -> pool.getUsage().getUsed())
        .sum();
  }

  /** Returns the bytes that were in use when the latest collection ended. */
  static long bytesAfterCollection() {
    long bytes = 0;
    for (MemoryPoolMXBean pool : POOLS) {
      MemoryUsage usage = pool.getCollectionUsage();
      bytes += usage == null ? 0 : usage.getUsed();
    }
    return bytes;
  }
}
