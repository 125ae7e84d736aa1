package dev.balboa.internal.storage;

import dev.balboa.kernels.machine.Bounds;
import dev.balboa.kernels.machine.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The bytes behind a tensor and its views: a heap array when small, else a block of the native
 * pool. Large storage may also {@linkplain HeapSpill lie on the heap for a while}.
 *
 * <p>Whoever uses the bytes calls {@link #claim} first, and keeps this object reachable until done.
 */
public final class Storage {
  /** Up to here, copying to and from scratch costs less than tracking a native block. */
  public static final int LARGEST_ON_HEAP = 4096;

  /** Large storage leaves the heap when kernels have copied it so many times over. */
  private static final int MOST_COPIES = 4;

  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);
  private static final VarHandle OWNER;
  private static final VarHandle HEAP;

  static {
    try {
      OWNER = MethodHandles.lookup().findVarHandle(Storage.class, "owner", Scope.class);
      HEAP = MethodHandles.lookup().findVarHandle(Storage.class, "heap", byte[].class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.toString(), e);
    }
  }

  private final long size;

  /** Holds the bytes unless it is null, in which case the lease does. */
  private byte @Nullable [] heap;

  private @Nullable BlockLease lease;
  private @Nullable Scope owner;

  /** Writes the bytes when they are first needed, until which there is no lease. */
  private volatile @Nullable Consumer<MemorySegment> filler;

  private volatile @Nullable Evictable evictable;

  private int uses;
  private long copiedBytes;

  private Storage(long bytes, @Nullable Scope owner, boolean onHeap) {
    this.size = bytes;
    this.owner = owner;
    this.heap = onHeap ? new byte[(int) bytes] : null;
    this.lease = onHeap ? null : NativePool.lease(this, bytes);
    if (lease != null && owner != null) {
      owner.adopt(lease);
    }
    if (Bounds.CHECKED && heap != null) {
      Arrays.fill(heap, Bounds.POISON);
    }
  }

  private Storage(long bytes, Consumer<MemorySegment> filler) {
    this.size = bytes;
    this.filler = filler;
  }

  private Storage(long bytes, Scope owner, BlockLease ending) {
    this.size = bytes;
    this.owner = owner;
    this.lease = ending.shelf.passOn(ending, this);
    owner.adopt(lease);
  }

  /**
   * Returns native storage that belongs to no scope, and takes no memory until its bytes are first
   * needed.
   */
  public static Storage deferred(long bytes, Consumer<MemorySegment> filler) {
    return new Storage(bytes, filler);
  }

  /** Returns storage with arbitrary contents, which belongs to this thread's open scope. */
  public static Storage allocate(long bytes) {
    Scope scope = Scope.current();
    boolean onHeap = bytes <= LARGEST_ON_HEAP || (scope == null && HeapSpill.takes(bytes));
    return new Storage(bytes, scope, onHeap);
  }

  /** Returns storage with arbitrary contents, which belongs to no scope. If large, it is native. */
  public static Storage unscoped(long bytes) {
    return new Storage(bytes, null, bytes <= LARGEST_ON_HEAP);
  }

  /** Returns the number of bytes. */
  public long size() {
    return size;
  }

  /**
   * Announces a use by this thread.
   *
   * @return false if the storage's scope has ended, and the bytes must not be touched
   */
  public boolean claim() {
    while (true) {
      Scope scope = owner();
      if (scope == null) {
        return true;
      }
      if (scope.isOnThisThread()) {
        return scope.isOpen();
      }
      // Once shared, the block is left to the collector, so it cannot be recycled under this
      // thread.
      if ((lease == null || lease.share() || heap() != null) && scope.isOpen()) {
        return true;
      }
      if (owner() == scope) {
        return false;
      }
    }
  }

  /** Takes claimed storage out of every scope. */
  public void keep() {
    Scope scope = (Scope) OWNER.getAndSet(this, (Scope) null);
    if (lease != null && scope != null && scope.isOnThisThread()) {
      lease.owner = null;
    }
  }

  /** Makes claimed storage last at least as long as a scope of this thread, or, for null, any. */
  public void outlive(@Nullable Scope target) {
    Scope scope = owner();
    if (scope == null) {
      return;
    }
    if (target == null || !scope.isOnThisThread()) {
      keep();
    } else if (scope.isInside(target)) {
      move(scope, target);
    }
  }

  /** Hands the storage from one of this thread's scopes to another, if the first owns it. */
  void move(Scope from, Scope to) {
    if (OWNER.compareAndSet(this, from, to) && lease != null) {
      to.adopt(lease);
    }
  }

  /** Hands the storage to the enclosing scope, if it belongs to one that is about to end. */
  public void leave(Scope ending) {
    if (owner() == ending) {
      if (ending.parent() == null) {
        spillIfCongested();
      }
      outlive(ending.parent());
    }
  }

  /** Returns whether a scope of this thread would release the storage. */
  public boolean belongsTo(Scope scope) {
    return owner() == scope;
  }

  /** Gives unscoped storage that no other thread has seen to this thread's open scope, if any. */
  public void joinScope() {
    owner = Scope.current();
    if (owner == null) {
      spillIfCongested();
    } else if (lease != null) {
      owner.adopt(lease);
    }
  }

  /**
   * For storage that is being left to the collector, and that no kernel of this thread is using.
   */
  private void spillIfCongested() {
    if (lease != null && heap() == null && HeapSpill.takes(size)) {
      byte[] copy = new byte[(int) size];
      Memory.copy(lease.address, copy);
      HEAP.setRelease(this, copy);
      NativePool.recycle(lease);
    }
  }

  /** Notes that a kernel has copied so many bytes off the heap. */
  public void noteCopy(int bytes) {
    if (size > LARGEST_ON_HEAP) {
      returnToPoolIfBusy(bytes);
    }
  }

  /** A thread that is reading the array meanwhile goes on with it, since the bytes never change. */
  private synchronized void returnToPoolIfBusy(int bytes) {
    byte[] array = heap();
    copiedBytes += bytes;
    if (array != null && copiedBytes > MOST_COPIES * size) {
      lease = NativePool.lease(this, size);
      Memory.copy(array, 0, lease.address, array.length);
      HEAP.setRelease(this, (byte[]) null);
    }
  }

  /** Returns how many values of the running plan that owns it refer to it, or 0 if none owns it. */
  public int uses() {
    return uses;
  }

  /** Sets {@link #uses}. Only a thread that alone can reach the storage may do so. */
  public void setUses(int count) {
    uses = count;
  }

  /** Returns unscoped storage to the pool at once. Nothing else may refer to it. */
  public void recycle() {
    if (lease != null) {
      NativePool.recycle(lease);
    }
  }

  /** Returns what counts its reads, if its block may go back to the pool early. */
  public @Nullable Evictable evictable() {
    return evictable;
  }

  void setEvictable(@Nullable Evictable watched) {
    evictable = watched;
  }

  /** Returns whether neither a scope nor a plan will release it. */
  boolean isLeftToCollector() {
    return owner() == null && uses == 0;
  }

  void giveUpBlock() {
    recycle();
    lease = null;
  }

  /** Hands the block, with its bytes, to new storage of a scope's. */
  Storage passOnBlock(Scope scope) {
    BlockLease block = Objects.requireNonNull(lease);
    lease = null;
    return new Storage(size, scope, block);
  }

  void takeBlock(BlockLease block) {
    lease = block;
  }

  /** Returns the bytes if they are on the heap. */
  public byte @Nullable [] heap() {
    return (byte[]) HEAP.getAcquire(this);
  }

  /** Returns the address of bytes that are not on the heap. */
  public long address() {
    if (filler != null) {
      fill();
    }
    Evictable watched = evictable;
    if (watched != null) {
      watched.beforeUse();
    }
    return Objects.requireNonNull(lease).use();
  }

  /** If the filler fails, the next use tries again. */
  private synchronized void fill() {
    Consumer<MemorySegment> pending = filler;
    if (pending != null) {
      if (lease == null) {
        lease = NativePool.lease(this, size);
      }
      pending.accept(Memory.segment(lease.address, size));
      filler = null;
    }
  }

  /** Returns some of the bytes. The segment does not keep them alive. */
  public MemorySegment segment(long offset, long bytes) {
    byte[] array = heap();
    return array != null
        ? MemorySegment.ofArray(array).asSlice(offset, bytes)
        : Memory.segment(address() + offset, bytes);
  }

  /** Returns whether other storage holds the same bytes. */
  @SuppressWarnings("ReferenceEquality")
  public boolean hasSameBytes(Storage other) {
    try {
      return this == other || segment(0, size).mismatch(other.segment(0, other.size)) < 0;
    } finally {
      Reference.reachabilityFence(this);
      Reference.reachabilityFence(other);
    }
  }

  /** Reads an element of 1, 2, 4 or 8 bytes, zero-extended. */
  public long bits(long offset, int size) {
    byte[] array = heap();
    if (array == null) {
      try {
        return Memory.getBits(address() + offset, size);
      } finally {
        Reference.reachabilityFence(this);
      }
    }
    return switch (size) {
      case 1 -> Byte.toUnsignedLong(array[(int) offset]);
      case 2 -> Short.toUnsignedLong((short) SHORTS.get(array, (int) offset));
      case 4 -> Integer.toUnsignedLong((int) INTS.get(array, (int) offset));
      case 8 -> (long) LONGS.get(array, (int) offset);
      default -> throw new AssertionError(size + " bytes do not fit a long.");
    };
  }

  /** Writes an element, before any other code has seen the storage. */
  public void setBits(long offset, int size, long bits) {
    byte[] array = heap();
    if (array == null) {
      try {
        Memory.setBits(address() + offset, size, bits);
      } finally {
        Reference.reachabilityFence(this);
      }
      return;
    }
    switch (size) {
      case 1 -> array[(int) offset] = (byte) bits;
      case 2 -> SHORTS.set(array, (int) offset, (short) bits);
      case 4 -> INTS.set(array, (int) offset, (int) bits);
      case 8 -> LONGS.set(array, (int) offset, bits);
      default -> throw new AssertionError(size + " bytes do not fit a long.");
    }
  }

  private @Nullable Scope owner() {
    return (Scope) OWNER.getAcquire(this);
  }

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.nativeOrder());
  }
}
