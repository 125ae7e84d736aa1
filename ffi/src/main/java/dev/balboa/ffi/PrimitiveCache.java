package dev.balboa.ffi;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The most recently used primitives. Creating one compiles machine code, which is slow. Most are
 * small, but oneDNN unrolls some loops whole, so both their number and their size are bounded.
 */
final class PrimitiveCache {
  /** Training takes about six primitives for each distinct convolution. */
  static final int CAPACITY = 512;

  static final PrimitiveCache SHARED = new PrimitiveCache(CAPACITY, 256 << 20);

  /** What decides a primitive. */
  interface Key {
    /** Estimates the code and tables that grow with the shape, which oneDNN does not report. */
    default double bytes() {
      return 0;
    }
  }

  private final int capacity;
  private final long mostBytes;

  // Guarded by this. An empty value remembers that oneDNN has no implementation.
  private final LinkedHashMap<Key, Optional<Primitive>> entries =
      new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
  private long bytes;

  PrimitiveCache(int capacity, long mostBytes) {
    this.capacity = capacity;
    this.mostBytes = mostBytes;
  }

  /**
   * Leases the primitive of a key, creating it if need be. Null if there is no implementation, if
   * it would not fit in this cache, or if oneDNN has no memory for it.
   */
  @Nullable Lease lease(Key key, Function<Descriptors, Optional<Primitive>> factory) {
    synchronized (this) {
      Optional<Primitive> cached = entries.get(key);
      if (cached != null) {
        return cached.map(Lease::new).orElse(null);
      }
    }
    OneDnn.requireAvailable();
    if (key.bytes() > mostBytes) {
      return null;
    }
    try {
      // Outside the lock, so that no thread waits for another's kernel to be compiled.
      return add(key, OneThread.call(() -> create(factory)));
    } catch (Status.OutOfMemory _) {
      // oneDNN's assembler never forgets this error, and gives it for every later primitive of
      // this system thread. Other threads may succeed, so it is not cached.
      return null;
    }
  }

  private static Optional<Primitive> create(Function<Descriptors, Optional<Primitive>> factory) {
    try (Descriptors descriptors = new Descriptors()) {
      return factory.apply(descriptors);
    }
  }

  private synchronized @Nullable Lease add(Key key, Optional<Primitive> created) {
    Lease lease = created.map(Lease::new).orElse(null);
    Optional<Primitive> replaced = entries.put(key, created);
    bytes += created.isPresent() ? (long) key.bytes() : 0;
    if (replaced != null) { // Another thread created the same one meanwhile.
      drop(key, replaced);
    }
    while (entries.size() > capacity || bytes > mostBytes) {
      Map.Entry<Key, Optional<Primitive>> oldest = entries.pollFirstEntry();
      drop(oldest.getKey(), oldest.getValue());
    }
    return lease;
  }

  private void drop(Key key, Optional<Primitive> primitive) {
    if (primitive.isPresent()) {
      bytes -= (long) key.bytes();
      primitive.get().release();
    }
  }
}
