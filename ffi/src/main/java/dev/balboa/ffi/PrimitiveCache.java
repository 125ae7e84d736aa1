package dev.balboa.ffi;

import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The most recently used primitives. Creating one compiles machine code, which is slow. */
final class PrimitiveCache {
  /** Training takes about six primitives for each distinct convolution. */
  static final int CAPACITY = 512;

  static final PrimitiveCache SHARED = new PrimitiveCache(CAPACITY);

  private final int capacity;

  // Guarded by this. An empty value remembers that oneDNN has no implementation.
  private final LinkedHashMap<Object, Optional<Primitive>> entries =
      new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

  PrimitiveCache(int capacity) {
    this.capacity = capacity;
  }

  /** Leases the primitive of a key, creating it if need be. Null if there is no implementation. */
  @Nullable Lease lease(Object key, Function<Descriptors, Optional<Primitive>> factory) {
    synchronized (this) {
      Optional<Primitive> cached = entries.get(key);
      if (cached != null) {
        return cached.map(Lease::new).orElse(null);
      }
    }
    OneDnn.requireAvailable();
    // Outside the lock, so that no thread waits for another's kernel to be compiled.
    Optional<Primitive> created =
        OneThread.call(() -> {
          try (Descriptors descriptors = new Descriptors()) {
            return factory.apply(descriptors);
          }
        });
    return add(key, created);
  }

  private synchronized @Nullable Lease add(Object key, Optional<Primitive> created) {
    Lease lease = created.map(Lease::new).orElse(null);
    Optional<Primitive> replaced = entries.put(key, created);
    if (replaced != null) { // Another thread created the same one meanwhile.
      replaced.ifPresent(Primitive::release);
    }
    if (entries.size() > capacity) {
      entries.pollFirstEntry().getValue().ifPresent(Primitive::release);
    }
    return lease;
  }
}
