package dev.balboa.internal.storage;

import dev.balboa.kernels.machine.Bounds;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lends native blocks to storage, and takes them back when a scope ends or the storage has become
 * unreachable. A reused block is over ten times quicker than a fresh one, whose pages must be
 * mapped and zeroed.
 */
final class NativePool {

  /** No allocator can give this much, and rounding it up must not overflow. */
  private static final long IMPOSSIBLE = 1L << 60;

  /** Other threads may take what one collection has freed. */
  private static final int MOST_COLLECTIONS = 3;

  private static final Object LOCK = new Object();

  private static final IdleMemory IDLE = new IdleMemory();

  /** What is on loan, or is spare on a {@link Shelf}. It changes only under the lock. */
  private static volatile long leasedBytes;

  /** What has been lent since the last collection, and may have become garbage. */
  private static long newBytes;

  /** What scopes and plans have handed back. Lending as much again makes no garbage. */
  private static long recycledBytes;

  private NativePool() {}

  /** Lends a block of at least so many bytes, or throws an error that names them. */
  static BlockLease lease(Storage storage, long bytes) {
    if (bytes > IMPOSSIBLE) {
      throw MemoryLimit.exceededBy(bytes, use().leasedBytes());
    }
    long capacity = IdleBlocks.capacityFor(bytes + Bounds.GUARD_BYTES);
    BlockLease lease =
        MemoryLimit.forbids(leasedBytes) ? null : Shelf.ofThisThread().lendSpare(storage, capacity);
    if (lease == null) {
      lease = reuse(storage, capacity, Collector.quietBytes());
    }
    if (lease == null) {
      lease = obtain(storage, capacity, bytes);
    }
    Bounds.open(lease.address, bytes);
    return lease;
  }

  /** Lends an idle block, if there is one and that leaves at most so many new bytes. */
  private static @Nullable BlockLease reuse(Storage storage, long capacity, long mostNewBytes) {
    synchronized (LOCK) {
      long growth = growthBy(capacity);
      boolean mustWait = growth > 0 && newBytes + growth > mostNewBytes;
      long address =
          mustWait || MemoryLimit.forbids(leasedBytes + capacity) ? 0 : IDLE.take(capacity);
      return address == 0 ? null : register(storage, address, capacity);
    }
  }

  private static BlockLease obtain(Storage storage, long capacity, long bytes) {
    if (!MemoryLimit.allows(capacity)) {
      throw MemoryLimit.exceededBy(bytes, use().leasedBytes());
    }
    gatherSpares();
    Collector.beforeGrowing(growthBy(capacity));
    for (int collections = 0; ; collections++) {
      BlockLease reused = reuse(storage, capacity, Long.MAX_VALUE);
      if (reused != null) {
        return reused;
      }
      try {
        return allocate(storage, capacity, bytes);
      } catch (OutOfMemoryError refusal) {
        if (collections == MOST_COLLECTIONS) {
          throw refusal;
        }
        freeIdleBlocks();
        Collector.collectFully();
      }
    }
  }

  /** Mapping takes microseconds. The pages come later, and outside the lock. */
  private static BlockLease allocate(Storage storage, long capacity, long bytes) {
    BlockLease lease;
    synchronized (LOCK) {
      gatherSpares();
      long address = MemoryLimit.allows(leasedBytes + capacity) ? IDLE.salvage(capacity) : 0;
      if (address == 0) {
        makeRoom(capacity, bytes);
        address = IDLE.allocate(capacity, bytes);
      }
      lease = register(storage, address, capacity);
    }
    Janitor.wake();
    return lease;
  }

  private static long growthBy(long capacity) {
    synchronized (LOCK) {
      return Math.max(0, capacity - recycledBytes);
    }
  }

  static void recycle(BlockLease lease) {
    if (lease.endIfPrivate()) {
      lease.shelf.keep(lease);
    }
  }

  /** Takes back the shelves' spare blocks, after which the books are exact. */
  private static void gatherSpares() {
    synchronized (LOCK) {
      for (Shelf shelf : Shelf.all()) {
        long bytes = shelf.giveUpSpares(IDLE.blocks());
        addLeased(-bytes);
        recycledBytes += bytes;
      }
    }
  }

  private static void addLeased(long bytes) {
    synchronized (LOCK) {
      leasedBytes += bytes;
    }
  }

  private static Stream<BlockLease> leases() {
    return Shelf.all().stream().flatMap(Shelf::leases);
  }

  /** Takes back the blocks of storage that the last collection found unreachable. */
  static void sweep() {
    synchronized (LOCK) {
      gatherSpares();
      for (Shelf shelf : Shelf.all()) {
        long bytes = shelf.sweep(IDLE.blocks());
        addLeased(-bytes);
        newBytes = Math.max(0, newBytes - bytes);
      }
    }
  }

  /** Counts up to so many of the new bytes as having survived a collection. */
  static void settle(long bytes) {
    synchronized (LOCK) {
      newBytes -= Math.clamp(bytes, 0, newBytes);
    }
  }

  static long newBytes() {
    synchronized (LOCK) {
      return newBytes;
    }
  }

  static long survivingBytes() {
    synchronized (LOCK) {
      gatherSpares();
      return Math.max(0, leasedBytes - newBytes);
    }
  }

  /** Returns the bytes on loan that have lain unused for so long that they may be garbage. */
  static long suspectBytes() {
    synchronized (LOCK) {
      return leases().filter(BlockLease::isSuspect).mapToLong(lease -> lease.capacity).sum();
    }
  }

  /** Gives those blocks as long again before they are suspected anew. */
  static void acquitSuspects() {
    synchronized (LOCK) {
      leases().filter(BlockLease::isSuspect).forEach(BlockLease::acquit);
    }
  }

  static boolean isEmpty() {
    synchronized (LOCK) {
      gatherSpares();
      return leasedBytes == 0 && IDLE.bytes() == 0;
    }
  }

  static PoolUse use() {
    synchronized (LOCK) {
      gatherSpares();
      return new PoolUse(leasedBytes, IDLE.bytes());
    }
  }

  /**
   * Ends a round of the janitor's, and frees the blocks that were idle all through it, unless that
   * leaves fewer than so many idle bytes. Returns the bytes freed.
   */
  static long age(long keptBytes) {
    synchronized (LOCK) {
      gatherSpares();
      leases().forEach(BlockLease::age);
      long before = IDLE.bytes();
      IDLE.freeStale(keptBytes);
      forgetRecycledBeyond(IDLE.bytes());
      return before - IDLE.bytes();
    }
  }

  static void freeIdleBlocks() {
    synchronized (LOCK) {
      gatherSpares();
      IDLE.shrinkTo(0);
      forgetRecycledBeyond(0);
    }
  }

  /** Recycled blocks that have gone back to the system are no longer new, nor to be had. */
  private static void forgetRecycledBeyond(long bytes) {
    long gone = Math.max(0, recycledBytes - bytes);
    recycledBytes -= gone;
    newBytes = Math.max(0, newBytes - gone);
  }

  /** Frees idle memory until the limit allows a new block. */
  private static void makeRoom(long capacity, long bytes) {
    while (!MemoryLimit.allows(leasedBytes + IDLE.bytes() + capacity)) {
      if (IDLE.bytes() == 0) {
        throw MemoryLimit.exceededBy(bytes, leasedBytes);
      }
      IDLE.shrinkTo(IDLE.bytes() - 1);
    }
  }

  private static BlockLease register(Storage storage, long address, long capacity) {
    BlockLease lease = Shelf.ofThisThread().lend(storage, address, capacity);
    addLeased(capacity);
    newBytes += Math.max(0, capacity - recycledBytes);
    recycledBytes = Math.max(0, recycledBytes - capacity);
    return lease;
  }
}
