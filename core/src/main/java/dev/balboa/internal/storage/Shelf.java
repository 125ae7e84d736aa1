package dev.balboa.internal.storage;

import dev.balboa.kernels.machine.Bounds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The leases of some threads, and the blocks that their scopes and plans have handed back. A thread
 * that recycles its memory needs only its own shelf's lock, and not the pool's.
 */
final class Shelf {
  private static final Shelf[] ALL =
      new Shelf[Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 2];

  static {
    Arrays.setAll(ALL, _ -> new Shelf());
  }

  private final List<BlockLease> leases = new ArrayList<>();
  private final IdleBlocks spare = new IdleBlocks();

  private Shelf() {}

  static Shelf ofThisThread() {
    return ALL[(int) Thread.currentThread().threadId() & (ALL.length - 1)];
  }

  static List<Shelf> all() {
    return Arrays.asList(ALL);
  }

  /** Lends a spare block, if there is one. */
  synchronized @Nullable BlockLease lendSpare(Storage storage, long capacity) {
    long address = spare.take(capacity);
    return address == 0 ? null : lend(storage, address, capacity);
  }

  synchronized BlockLease lend(Storage storage, long address, long capacity) {
    BlockLease lease = new BlockLease(storage, address, capacity, this);
    lease.position = leases.size();
    leases.add(lease);
    return lease;
  }

  /** Keeps the block of a lease that has ended as a spare. */
  synchronized void keep(BlockLease lease) {
    remove(lease);
    spare.add(lease.address, lease.capacity);
  }

  /** Lends the block of a lease to other storage instead. */
  synchronized BlockLease passOn(BlockLease lease, Storage storage) {
    var _ = lease.end();
    unlist(lease);
    return lend(storage, lease.address, lease.capacity);
  }

  /** Hands the spare blocks to the pool, and returns their bytes. */
  synchronized long giveUpSpares(IdleBlocks pool) {
    long bytes = spare.bytes();
    spare.moveTo(pool);
    return bytes;
  }

  /** Hands the blocks of unreachable storage to the pool, and returns their bytes. */
  synchronized long sweep(IdleBlocks pool) {
    long bytes = 0;
    for (int i = leases.size() - 1; i >= 0; i--) {
      BlockLease lease = leases.get(i);
      if (lease.refersTo(null) && lease.end()) {
        remove(lease);
        pool.add(lease.address, lease.capacity);
        bytes += lease.capacity;
      }
    }
    return bytes;
  }

  /** Returns the leases as they are now. */
  synchronized Stream<BlockLease> leases() {
    return List.copyOf(leases).stream();
  }

  private void remove(BlockLease lease) {
    unlist(lease);
    Bounds.close(lease.address);
  }

  private void unlist(BlockLease lease) {
    BlockLease last = leases.removeLast();
    if (lease.position < leases.size()) {
      last.position = lease.position;
      leases.set(lease.position, last);
    }
  }
}
