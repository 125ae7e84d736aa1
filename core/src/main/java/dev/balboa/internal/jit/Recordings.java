package dev.balboa.internal.jit;

import dev.balboa.internal.storage.LruCache;
import dev.balboa.internal.tensor.tree.Tree;
import org.jspecify.annotations.Nullable;

/** The most recently used recordings of one function. */
final class Recordings {
  private static final int CAPACITY = 64;

  /**
   * More traces than this suggest a number that always changes. Sizes may change until plans are
   * dropped, as a server's batches do.
   */
  private static final int TRACES_BEFORE_WARNING = 8;

  record Entry(Signature signature, Recording recording) {}

  private final LruCache<Signature, Entry> entries = new LruCache<>(CAPACITY);

  // Guarded by this.
  private long traces;
  private boolean hasWarned;

  /** Most calls are like the one before, and take no lock. */
  private volatile @Nullable Entry latest;

  @Nullable Entry latest() {
    return latest;
  }

  @Nullable Recording find(Tree arguments) {
    Entry entry = latest;
    if (entry == null || !entry.signature().matches(arguments)) {
      entry = lookUp(Signature.of(arguments));
    }
    return entry == null ? null : entry.recording();
  }

  private @Nullable Entry lookUp(Signature signature) {
    Entry entry = entries.get(signature);
    if (entry != null) {
      latest = entry;
    }
    return entry;
  }

  synchronized void add(Signature signature, Recording recording) {
    if (lookUp(signature) != null) {
      return; // Another thread traced the same call meanwhile.
    }
    Entry before = latest;
    latest = entries.add(signature, new Entry(signature, recording));
    traces++;
    if (before != null
        && !hasWarned
        && traces
            >= (before.signature().structure().equals(signature.structure())
                ? CAPACITY + 1
                : TRACES_BEFORE_WARNING)) {
      hasWarned = true;
      warn(before.signature().difference(signature));
    }
  }

  private void warn(String difference) {
    System.getLogger("dev.balboa")
        .log(
            System.Logger.Level.WARNING,
            "jit has traced one function %s times, since its argument keeps changing: %s. Pass a changing number as a tensor, and pad changing sizes."
                .formatted(traces, difference));
  }
}
