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
  private static Canary sinceOlder = new Canary();

  private Evicted() {}

  static synchronized void add(Evictable evicted) {
    recent.add(new WeakReference<>(evicted));
  }

  /** Computes again what was evicted before the last call, and has outlived a collection since. */
  static void settleKept() {
    // The newest first, since the rest of its chain is settled with it and was not kept itself.
    for (WeakReference<Evictable> reference : takeOlder().reversed()) {
      Evictable kept = reference.get();
      if (kept != null) {
        kept.settleAsKept();
      }
    }
  }

  private static synchronized List<WeakReference<Evictable>> takeOlder() {
    if (!older.isEmpty() && !sinceOlder.isDead()) {
      return List.of();
    }
    List<WeakReference<Evictable>> taken = older;
    older = recent;
    recent = new ArrayList<>();
    sinceOlder = new Canary();
    return taken;
  }
}
