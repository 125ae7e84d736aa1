package dev.balboa.internal.storage;

import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * What has been seen of the results that one place in a program makes: how many calls read each,
 * and whether it is then dropped.
 */
public final class Lifetime {
  private int mostReads;
  private boolean isBrief;

  /** One result, whose death will show that they are dropped. */
  private @Nullable WeakReference<Storage> sample;

  private Canary sinceSample = new Canary();

  /** Starts with nothing known. */
  public Lifetime() {}

  /** Notes a new result, and returns whether such results are known to be dropped. */
  synchronized boolean noteResult(Storage result) {
    if (!isBrief && (sample == null || sinceSample.isDead())) {
      isBrief = sample != null && sample.refersTo(null);
      sample = new WeakReference<>(result);
      sinceSample = new Canary();
    }
    return isBrief;
  }

  /** Notes that a result has been read so often. */
  synchronized void noteReads(int reads) {
    mostReads = Math.max(mostReads, reads);
  }

  /** Returns whether results are dropped after so many reads. */
  synchronized boolean endsAfter(int reads) {
    return isBrief && reads == mostReads;
  }

  /** Notes that a result was kept, so that it must be shown anew that they are dropped. */
  synchronized void noteKept() {
    isBrief = false;
    sample = null;
  }
}
