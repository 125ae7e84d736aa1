package dev.balboa.internal.storage;

import java.lang.ref.PhantomReference;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** A native block on loan to one {@link Storage}. It is cleared when that becomes unreachable. */
final class BlockLease extends PhantomReference<Storage> {
  private enum State {
    /** Only the thread that made the storage has used it while a scope owned it. */
    PRIVATE,
    /** Another thread may be reading the block, so only the collector can tell when it is free. */
    SHARED,
    RETURNED
  }

  private static final AtomicReferenceFieldUpdater<BlockLease, State> STATE =
      AtomicReferenceFieldUpdater.newUpdater(BlockLease.class, State.class, "state");

  final long address;
  final long capacity;
  final Shelf shelf;

  /** The scope that will recycle the block. Only that scope's thread touches this. */
  @Nullable Scope owner;

  /** The position in its shelf's list of leases, under that one's lock. */
  int position;

  private volatile State state = State.PRIVATE;

  /** Whether the block has been used in this round of the janitor's. A lost update is harmless. */
  private boolean isUsed = true;

  // In such rounds, and under the pool's lock.
  private int unusedFor;
  private int patience = 1;

  BlockLease(Storage storage, long address, long capacity, Shelf shelf) {
    super(storage, null);
    this.address = address;
    this.capacity = capacity;
    this.shelf = shelf;
  }

  /** Marks the block as used by another thread, unless it has gone back to the pool. */
  boolean share() {
    return state == State.SHARED
        || STATE.compareAndSet(this, State.PRIVATE, State.SHARED)
        || state == State.SHARED;
  }

  /** Ends the loan early, unless the block is shared or already back. */
  boolean endIfPrivate() {
    return STATE.compareAndSet(this, State.PRIVATE, State.RETURNED);
  }

  /** Ends the loan of unreachable storage, and says whether it was still running. */
  boolean end() {
    return STATE.getAndSet(this, State.RETURNED) != State.RETURNED;
  }

  /** Returns the address, and notes that the block is in use. */
  long use() {
    if (!isUsed) { // Threads that share a weight should not fight over this cache line.
      isUsed = true;
    }
    return address;
  }

  /** Ends a round of the janitor's. */
  void age() {
    unusedFor = isUsed ? 0 : unusedFor + 1;
    isUsed = false;
  }

  /** Returns whether the block has lain unused for so long that its tensor may be unreachable. */
  boolean isSuspect() {
    return unusedFor >= patience;
  }

  /** Doubles the wait, so that data which is seldom read causes ever fewer collections. */
  void acquit() {
    patience = 2 * unusedFor;
  }

  boolean hasEnded() {
    return state == State.RETURNED;
  }
}
