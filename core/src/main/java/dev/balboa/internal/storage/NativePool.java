package dev.balboa.internal.storage;

import dev.balboa.ffi.NativeMemory;
import dev.balboa.kernels.machine.Bounds;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lends native blocks to storage, and takes them back when a scope ends or the storage has become
 * unreachable. A reused block is over ten times quicker than a fresh one, whose pages must be
 * mapped and zeroed.
 */
final class NativePool {
  /** With changing sizes, so many idle bytes may wait for their size to come round again. */
  private static final long IDLE_ALLOWANCE = 128 << 20;

  /** No allocator can give this much, and rounding it up must not overflow. */
  private static final long IMPOSSIBLE = 1L << 60;

  /** Other threads may take what one collection has freed. */
  private static final int MOST_COLLECTIONS = 3;

  private static final Object LOCK = new Object();
  private static final List<Lease> LEASES = new ArrayList<>();
  private static final IdleBlocks IDLE = new IdleBlocks();
  private static long leasedBytes;

  /** The least that has been on loan since the last sweep; only what is above it is new. */
  private static long settledBytes;

  static {
    Janitor.start();
  }

  private NativePool() {}

  /** Lends a block of at least so many bytes, or throws an error that names them. */
  static Lease lease(Storage storage, long bytes) {
    if (bytes > IMPOSSIBLE) {
      throw MemoryLimit.exceededBy(bytes, use().leasedBytes());
    }
    long capacity = IdleBlocks.capacityFor(bytes + Bounds.GUARD_BYTES);
    Lease lease = reuse(storage, capacity);
    if (lease == null) {
      lease = obtain(storage, capacity, bytes);
    }
    Bounds.open(lease.address, bytes);
    return lease;
  }

  private static @Nullable Lease reuse(Storage storage, long capacity) {
    synchronized (LOCK) {
      long address = MemoryLimit.forbids(leasedBytes + capacity) ? 0 : IDLE.take(capacity);
      return address == 0 ? null : register(storage, address, capacity);
    }
  }

  private static Lease obtain(Storage storage, long capacity, long bytes) {
    if (!MemoryLimit.allows(capacity)) {
      throw MemoryLimit.exceededBy(bytes, use().leasedBytes());
    }
    Collector.collectIfDue(capacity);
    for (int collections = 0; ; collections++) {
      Lease reused = reuse(storage, capacity);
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
  private static Lease allocate(Storage storage, long capacity, long bytes) {
    synchronized (LOCK) {
      makeRoom(capacity, bytes);
      return register(storage, NativeMemory.allocate(capacity, bytes), capacity);
    }
  }

  static void recycle(Lease lease) {
    if (lease.endIfPrivate()) {
      synchronized (LOCK) {
        takeBack(lease);
      }
    }
  }

  /** Takes back the blocks of storage that the last collection found unreachable. */
  static void sweep() {
    synchronized (LOCK) {
      for (int i = LEASES.size() - 1; i >= 0; i--) {
        Lease lease = LEASES.get(i);
        if (lease.refersTo(null) && lease.end()) {
          takeBack(lease);
        }
      }
    }
  }

  /** Counts all that is on loan as having survived a collection, and returns how much that is. */
  static long settle() {
    synchronized (LOCK) {
      settledBytes = leasedBytes;
      return leasedBytes;
    }
  }

  static long newBytes() {
    synchronized (LOCK) {
      return leasedBytes - settledBytes;
    }
  }

  static PoolUse use() {
    synchronized (LOCK) {
      return new PoolUse(leasedBytes, IDLE.bytes());
    }
  }

  /** Frees the blocks that have been idle since before the previous call. */
  static void freeStaleBlocks() {
    synchronized (LOCK) {
      IDLE.freeStale();
    }
  }

  static void freeIdleBlocks() {
    synchronized (LOCK) {
      IDLE.shrinkTo(0);
    }
  }

  /** Frees as many idle bytes as will be allocated, so that changing sizes do not add up. */
  private static void makeRoom(long capacity, long bytes) {
    IDLE.shrinkTo(Math.max(IDLE_ALLOWANCE, IDLE.bytes() - capacity));
    while (!MemoryLimit.allows(leasedBytes + IDLE.bytes() + capacity)) {
      if (IDLE.bytes() == 0) {
        throw MemoryLimit.exceededBy(bytes, leasedBytes);
      }
      IDLE.shrinkTo(IDLE.bytes() - 1);
    }
  }

  private static Lease register(Storage storage, long address, long capacity) {
    Lease lease = new Lease(storage, address, capacity);
    lease.position = LEASES.size();
    LEASES.add(lease);
    leasedBytes += capacity;
    return lease;
  }

  private static void takeBack(Lease lease) {
    Lease last = LEASES.removeLast();
    if (lease.position < LEASES.size()) {
      last.position = lease.position;
      LEASES.set(lease.position, last);
    }
    leasedBytes -= lease.capacity;
    settledBytes = Math.min(settledBytes, leasedBytes);
    IDLE.add(lease.address, lease.capacity);
    Bounds.close(lease.address);
  }
}
