package dev.balboa.ffi;

import java.util.function.IntConsumer;
import java.util.function.IntSupplier;

/**
 * Holds a thread count that all threads share at 1 while any of them is inside oneDNN. Microsoft's
 * OpenMP runtime has such a count, where the others have one for each thread.
 */
final class SharedThreadCount {
  private final IntSupplier get;
  private final IntConsumer set;

  // Guarded by this.
  private int inside;
  private int before;

  SharedThreadCount(IntSupplier get, IntConsumer set) {
    this.get = get;
    this.set = set;
  }

  synchronized void enter() {
    if (inside++ == 0) {
      before = get.getAsInt();
      set.accept(1);
    }
  }

  synchronized void leave() {
    if (--inside == 0) {
      set.accept(before);
    }
  }
}
