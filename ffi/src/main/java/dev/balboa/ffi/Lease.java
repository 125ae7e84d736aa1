package dev.balboa.ffi;

import java.util.concurrent.atomic.AtomicBoolean;

/** Keeps a primitive alive until closed, whether or not it is still in the cache. */
final class Lease implements AutoCloseable {
  private final Primitive primitive;
  private final AtomicBoolean closed = new AtomicBoolean();

  Lease(Primitive primitive) {
    primitive.retain();
    this.primitive = primitive;
  }

  Primitive primitive() {
    if (closed.get()) {
      throw new IllegalStateException("The lease on this primitive has been closed.");
    }
    return primitive;
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      primitive.release();
    }
  }
}
