package dev.balboa.internal.storage;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the evicted storage that a program has kept without reading it again. Its recipe would keep
 * tensors that the program has dropped.
 */
final class Evicted {
  // Guarded by the class.
  private static List<WeakReference<Evictable>> recent = new ArrayList<>();
  private static List<WeakReference<Evictable>> older = List.of();
  private static volatile Canary sinceOlder = new Canary();

  private Evicted() {}

  static synchronized void add(Evictable evicted) {
    recent.add(new WeakReference<>(evicted));
  }

  /**
   * Computes again what has outlived a collection since it became old, which takes another. What is
   * in use during only one is seldom kept.
   */
  static void settleKept() {
    if (!sinceOlder.isDead()) {
      return;
    }
    // The newest first, since the rest of its chain is settled with it and was not kept itself.
    for (WeakReference<Evictable> reference : takeOlder().reversed()) {
      Evictable kept = reference.get();
      if (kept != null) {
        kept.settleAsKept();
      }
    }
  }

  /** Lets a round of the janitor's make storage old, since an idle program has few collections. */
  static synchronized void age() {
    if (older.isEmpty()) {
      turnOver();
    }
  }

  private static synchronized List<WeakReference<Evictable>> takeOlder() {
    if (!sinceOlder.isDead()) {
      return List.of();
    }
    List<WeakReference<Evictable>> taken = older;
    turnOver();
    return taken;
  }

  private static synchronized void turnOver() {
    older = recent;
    recent = new ArrayList<>();
    sinceOlder = new Canary();
  }
}
