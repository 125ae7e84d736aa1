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
import org.jspecify.annotations.Nullable;

/**
 * The bytes behind a tensor and its views: a heap array when small, else a block of the native
 * pool.
 *
 * <p>Whoever uses the bytes calls {@link #claim} first, and keeps this object reachable until done.
 */
public final class Storage {
  /** Up to here, copying to and from scratch costs less than tracking a native block. */
  public static final int LARGEST_ON_HEAP = 4096;

  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);
  private static final VarHandle OWNER;

  static {
    try {
      OWNER = MethodHandles.lookup().findVarHandle(Storage.class, "owner", Scope.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.toString(), e);
    }
  }

  private final byte @Nullable [] heap;
  private final @Nullable Lease lease;
  private @Nullable Scope owner;
  private int uses;

  private Storage(long bytes, @Nullable Scope owner) {
    this.owner = owner;
    this.heap = bytes <= LARGEST_ON_HEAP ? new byte[(int) bytes] : null;
    this.lease = heap == null ? NativePool.lease(this, bytes) : null;
    if (lease != null && owner != null) {
      owner.adopt(lease);
    }
    if (Bounds.CHECKED && heap != null) {
      Arrays.fill(heap, Bounds.POISON);
    }
  }

  /** Returns storage with arbitrary contents, which belongs to this thread's open scope. */
  public static Storage allocate(long bytes) {
    return new Storage(bytes, Scope.current());
  }

  /** Returns storage with arbitrary contents, which belongs to no scope. */
  public static Storage unscoped(long bytes) {
    return new Storage(bytes, null);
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
      if ((lease == null || lease.share()) && scope.isOpen()) {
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
    if (owner != null && lease != null) {
      owner.adopt(lease);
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

  /** Returns the bytes if they are on the heap. */
  public byte @Nullable [] heap() {
    return heap;
  }

  /** Returns the address of bytes that are not on the heap. */
  public long address() {
    return Objects.requireNonNull(lease).address;
  }

  /** Returns some of the bytes. The segment does not keep them alive. */
  public MemorySegment segment(long offset, long bytes) {
    return heap != null
        ? MemorySegment.ofArray(heap).asSlice(offset, bytes)
        : Memory.segment(address() + offset, bytes);
  }

  /** Reads an element of 1, 2, 4 or 8 bytes, zero-extended. */
  public long bits(long offset, int size) {
    if (heap == null) {
      try {
        return Memory.getBits(address() + offset, size);
      } finally {
        Reference.reachabilityFence(this);
      }
    }
    return switch (size) {
      case 1 -> Byte.toUnsignedLong(heap[(int) offset]);
      case 2 -> Short.toUnsignedLong((short) SHORTS.get(heap, (int) offset));
      case 4 -> Integer.toUnsignedLong((int) INTS.get(heap, (int) offset));
      default -> (long) LONGS.get(heap, (int) offset);
    };
  }

  /** Writes an element, before any other code has seen the storage. */
  public void setBits(long offset, int size, long bits) {
    if (heap == null) {
      try {
        Memory.setBits(address() + offset, size, bits);
      } finally {
        Reference.reachabilityFence(this);
      }
      return;
    }
    switch (size) {
      case 1 -> heap[(int) offset] = (byte) bits;
      case 2 -> SHORTS.set(heap, (int) offset, (short) bits);
      case 4 -> INTS.set(heap, (int) offset, (int) bits);
      default -> LONGS.set(heap, (int) offset, bits);
    }
  }

  private @Nullable Scope owner() {
    return (Scope) OWNER.getAcquire(this);
  }

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.nativeOrder());
  }
}
