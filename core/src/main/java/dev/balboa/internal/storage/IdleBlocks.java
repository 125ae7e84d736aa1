package dev.balboa.internal.storage;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Native blocks that wait to be used again, in size classes. Not thread-safe. */
final class IdleBlocks {
  private static final int CLASSES_PER_DOUBLING = 4;

  /** The limit on memory counts whole blocks, so a huge one must not be rounded up by gigabytes. */
  private static final int FINE_CLASSES_PER_DOUBLING = 64;

  private static final long FINE_FROM = 512 << 20;

  /** A block, and how many others were added before it. */
  private record Block(long address, long capacity, long serial) {}

  /** For each class, its blocks from the oldest to the newest. */
  private final List<Deque<Block>> classes = new ArrayList<>();

  private long bytes;
  private long added;
  private long staleBefore;

  static long capacityFor(long bytes) {
    long step = stepAt(bytes);
    return Math.ceilDiv(bytes, step) * step;
  }

  private static long stepAt(long bytes) {
    return Long.highestOneBit(bytes)
        / (bytes < FINE_FROM ? CLASSES_PER_DOUBLING : FINE_CLASSES_PER_DOUBLING);
  }

  long bytes() {
    return bytes;
  }

  void add(long address, long capacity) {
    blocksOf(capacity).addLast(new Block(address, capacity, added++));
    bytes += capacity;
  }

  /** Returns the address of the block that is likeliest to be in a cache, or 0 if there is none. */
  long take(long capacity) {
    Block block = blocksOf(capacity).pollLast();
    if (block == null) {
      return 0;
    }
    bytes -= capacity;
    return block.address();
  }

  /** Hands all blocks to others of their kind, where they count as newly added. */
  void moveTo(IdleBlocks other) {
    for (int i = 0; i < classes.size() && bytes > 0; i++) {
      for (Block block; (block = classes.get(i).pollFirst()) != null; bytes -= block.capacity()) {
        other.add(block.address(), block.capacity());
      }
    }
  }

  /** Frees the oldest blocks until at most so many bytes are left. */
  void shrinkTo(long limit, Slabs slabs) {
    while (bytes > limit) {
      free(oldestOf(classes).removeFirst(), slabs);
    }
  }

  /** Frees the oldest block that was cut from a slab. Returns false if there is none. */
  boolean freeOldestCut(Slabs slabs) {
    Block block =
        oldestOf(classes.subList(0, Math.min(classes.size(), indexOf(Slabs.LARGEST_CUT) + 1)))
            .pollFirst();
    if (block != null) {
      free(block, slabs);
    }
    return block != null;
  }

  private static Deque<Block> oldestOf(List<Deque<Block>> classes) {
    Deque<Block> oldest = classes.getFirst();
    for (Deque<Block> blocks : classes) {
      oldest = firstSerial(blocks) < firstSerial(oldest) ? blocks : oldest;
    }
    return oldest;
  }

  /** Frees the blocks that were already idle at the previous call. */
  void freeStale(Slabs slabs) {
    for (Deque<Block> blocks : classes) {
      while (firstSerial(blocks) < staleBefore) {
        free(blocks.removeFirst(), slabs);
      }
    }
    staleBefore = added;
  }

  private void free(Block block, Slabs slabs) {
    bytes -= block.capacity();
    slabs.free(block.address(), block.capacity());
  }

  private static long firstSerial(Deque<Block> blocks) {
    return blocks.isEmpty() ? Long.MAX_VALUE : blocks.getFirst().serial();
  }

  private static int indexOf(long capacity) {
    int doubling = Long.SIZE - 1 - Long.numberOfLeadingZeros(capacity);
    int fineDoublings = Math.max(0, doubling - Long.numberOfTrailingZeros(FINE_FROM));
    long steps =
        (capacity - Long.highestOneBit(capacity)) >> Long.numberOfTrailingZeros(stepAt(capacity));
    return (doubling - fineDoublings) * CLASSES_PER_DOUBLING
        + fineDoublings * FINE_CLASSES_PER_DOUBLING
        + (int) steps;
  }

  private Deque<Block> blocksOf(long capacity) {
    int index = indexOf(capacity);
    while (classes.size() <= index) {
      classes.add(new ArrayDeque<>());
    }
    return classes.get(index);
  }
}
