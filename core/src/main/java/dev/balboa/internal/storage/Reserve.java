package dev.balboa.internal.storage;

import dev.balboa.kernels.machine.Memory;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;

/**
 * Pages that the pool has touched ahead of time, and keeps when they are idle. On a virtual machine
 * the first write to a new page can cost a call ten times its arithmetic.
 */
public final class Reserve {
  private static final long MOST_BYTES = 128 << 20;

  /** It takes at most one part in so many of the limit on memory. */
  private static final int SHARE = 16;

  private static final long BLOCK_BYTES = 16 << 20;

  private static volatile long bytes;

  private Reserve() {}

  /** Makes the reserve. */
  public static void fill() {
    bytes = Math.min(MOST_BYTES, MemoryLimit.bytes() / SHARE);
    List<Storage> blocks = new ArrayList<>();
    try (Scope _ = Scope.open()) {
      while ((blocks.size() + 1) * BLOCK_BYTES <= bytes) {
        Storage block = Storage.allocate(BLOCK_BYTES);
        Memory.clear(block.address(), BLOCK_BYTES);
        blocks.add(block);
      }
    } finally {
      // A block that had been collected meanwhile would only be touched again.
      Reference.reachabilityFence(blocks);
    }
  }

  /** Returns its size, which is 0 until it is made. */
  static long bytes() {
    return bytes;
  }
}
