package dev.balboa.internal.storage;

import java.lang.ref.WeakReference;

/** Tells whether a garbage collection that clears references has run since it was made. */
final class Canary {
  private final WeakReference<Object> garbage = new WeakReference<>(new Object());

  boolean isDead() {
    return garbage.refersTo(null);
  }
}
