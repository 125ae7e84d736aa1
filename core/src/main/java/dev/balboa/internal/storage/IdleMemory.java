package dev.balboa.internal.storage;

/**
 * The native memory that no tensor has: whole blocks, and the free space of the slabs beneath them.
 * Not thread-safe.
 */
final class IdleMemory {
  /**
   * So many bytes of blocks wait for their size to come round again, before they are cut up for
   * others.
   */
  private static final long BLOCK_ALLOWANCE = 16 << 20;

  /** So many idle bytes may stay while the system is asked for more. */
  private static final long ALLOWANCE = 128 << 20;

  private final IdleBlocks blocks = new IdleBlocks();
  private final Slabs slabs = new Slabs();

  IdleBlocks blocks() {
    return blocks;
  }

  long bytes() {
    return blocks.bytes() + slabs.dirtyBytes();
  }

  /** Returns a block of idle memory, or 0 if there is none. */
  long take(long capacity) {
    long address = blocks.take(capacity);
    return address != 0 ? address : slabs.reuse(capacity);
  }

  /** As {@link #take}, but it makes one of the oldest blocks of other sizes if need be. */
  long salvage(long capacity) {
    long address = take(capacity);
    while (address == 0
        && Slabs.cuts(capacity)
        && blocks.bytes() > BLOCK_ALLOWANCE
        && blocks.freeOldestCut(slabs)) {
      address = slabs.reuse(capacity);
    }
    return address;
  }

  /**
   * Returns a block of new pages. It frees as many idle bytes, so that changing sizes do not add
   * up.
   */
  long allocate(long capacity, long inUse) {
    shrinkTo(Math.max(ALLOWANCE, bytes() - capacity));
    return slabs.allocate(capacity, inUse);
  }

  /** Gives the oldest memory back to the system, until at most so many bytes are left. */
  void shrinkTo(long limit) {
    blocks.shrinkTo(limit, slabs);
    slabs.purgeTo(limit - blocks.bytes());
  }

  /**
   * Gives back what was already idle at the previous call, and what has been cut up and not used,
   * but for so many idle bytes in all.
   */
  void freeStale(long keptBytes) {
    blocks.freeStale(slabs);
    slabs.purgeTo(keptBytes - blocks.bytes());
  }
}
