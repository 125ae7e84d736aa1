package dev.balboa.internal.storage;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Owns the storage made on one thread while it is open, and releases it when closed.
 *
 * <p>It lists only native blocks, and those weakly. Heap storage finds out that it is released by
 * asking its scope.
 */
public final class Scope implements AutoCloseable {
  private static final ThreadLocal<@Nullable Scope> CURRENT = new ThreadLocal<>();
  private static final int FIRST_PURGE = 1024;

  private final Thread thread = Thread.currentThread();
  private final @Nullable Scope parent;
  private final int depth;
  private @Nullable List<BlockLease> leases;
  private int purgeAt = FIRST_PURGE;
  private long adoptedBytes;
  private volatile boolean closed;

  private Scope(@Nullable Scope parent) {
    this.parent = parent;
    this.depth = parent == null ? 0 : parent.depth + 1;
  }

  /** Opens a scope inside this thread's current one. */
  public static Scope open() {
    Scope scope = new Scope(current());
    CURRENT.set(scope);
    return scope;
  }

  /** Opens a scope inside the current one, which stays current. It is only to be released. */
  static Scope aside() {
    return new Scope(current());
  }

  /** Returns this thread's innermost open scope. */
  public static @Nullable Scope current() {
    return CURRENT.get();
  }

  /** Opens a scope that takes the place of this one, which is then only to be released. */
  Scope sibling() {
    Scope next = new Scope(parent);
    CURRENT.set(next);
    return next;
  }

  long adoptedBytes() {
    return adoptedBytes;
  }

  @Nullable Scope parent() {
    return parent;
  }

  boolean isOpen() {
    return !closed;
  }

  boolean isOnThisThread() {
    return thread == Thread.currentThread();
  }

  /** Compares two open scopes of one thread. */
  boolean isInside(Scope other) {
    return depth > other.depth;
  }

  void adopt(BlockLease lease) {
    if (leases == null) {
      leases = new ArrayList<>();
    }
    if (leases.size() >= purgeAt) {
      leases.removeIf(old -> old.owner != this || old.hasEnded());
      purgeAt = Math.max(FIRST_PURGE, 2 * leases.size());
    }
    lease.owner = this;
    adoptedBytes += lease.capacity;
    leases.add(lease);
  }

  @Override
  public void close() {
    CURRENT.set(parent);
    release();
  }

  void release() {
    closed = true;
    if (leases != null) {
      // The pool hands out its newest block first, so the next scope starts with those still in the
      // cache.
      for (BlockLease lease : leases) {
        if (lease.owner == this) {
          NativePool.recycle(lease);
        }
      }
      leases = null;
    }
  }

  /** Runs code whose storage belongs to no scope, whichever are open. */
  public static <T> T outside(Supplier<T> body) {
    Scope open = current();
    CURRENT.set(null);
    try {
      return body.get();
    } finally {
      CURRENT.set(open);
    }
  }
}
