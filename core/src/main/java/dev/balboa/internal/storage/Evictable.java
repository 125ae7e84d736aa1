package dev.balboa.internal.storage;

import dev.balboa.kernels.machine.Memory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * Unscoped storage whose block goes back to the pool after what is likely its last read, while it
 * is still in the cache. Left to the collector, it would come back cold.
 *
 * <p>A wrong guess costs only time. Evicted storage keeps its {@link Recipe}, and is computed again
 * if it is used after all. It is then <em>settled</em>, as ordinary storage, so nothing is computed
 * more than twice.
 */
public final class Evictable {
  /** Storage that is read more often, as a weight is, is not watched any longer. */
  private static final int MOST_READS = 16;

  /**
   * What a recipe keeps: its sources, and theirs if they are evicted too.
   *
   * @param length the most recipes on a path through them
   * @param bytes the most that such a path keeps of storage that is not evicted
   */
  private record Chain(int length, long bytes) {
    private static final int LONGEST = 128;

    /** A result's chain may keep so many times its own size. */
    private static final int MOST_TIMES = 12;

    static Chain of(Recipe recipe) {
      int length = 0;
      long inherited = 0;
      long own = 0;
      for (Storage source : recipe.sources()) {
        Evictable other = source.evictable();
        if (other == null || other.offered.refersTo(null)) {
          own += source.size();
        } else {
          length = Math.max(length, other.chain.length);
          inherited = Math.max(inherited, other.chain.bytes);
        }
      }
      return new Chain(length + 1, inherited + own);
    }

    boolean suits(Storage result) {
      return length <= LONGEST && bytes <= MOST_TIMES * result.size();
    }
  }

  private final Storage storage;
  private final Lifetime lifetime;
  private final Chain chain;

  /** Until the eviction, nothing that the program has dropped is kept for the recipe's sake. */
  private final WeakReference<Recipe> offered;

  // Guarded by this.
  private @Nullable Recipe evictedWith;
  private @Nullable Thread reader;

  /** The recipe, during a read that is likely the last. */
  private @Nullable Recipe ofLastRead;

  private boolean isRead;
  private boolean isSettled;
  private int reads;

  private Evictable(Storage storage, Lifetime lifetime, Chain chain, @Nullable Recipe recipe) {
    this.storage = storage;
    this.lifetime = lifetime;
    this.chain = chain;
    this.offered = new WeakReference<>(recipe);
  }

  /**
   * Returns whether it is worth watching results, since the program makes much garbage and has
   * memory to spare.
   */
  public static boolean isWorthwhile() {
    return Collector.allowsEviction();
  }

  /**
   * Starts to watch new storage that no other code has seen, unless it or a source is not left to
   * the collector.
   */
  public static void watch(Storage result, Lifetime lifetime, Recipe recipe) {
    Evicted.settleKept();
    if (result.heap() == null && recipe.sources().stream().allMatch(Storage::isLeftToCollector)) {
      Chain chain = Chain.of(recipe);
      boolean mayEvict = lifetime.noteResult(result) && chain.suits(result);
      result.setEvictable(new Evictable(result, lifetime, chain, mayEvict ? recipe : null));
    }
  }

  /**
   * Announces a call by this thread that keeps no address beyond {@link #endRead}. Any other use
   * settles the storage.
   *
   * @return false if a call has done so already, and there is nothing to end
   */
  @SuppressWarnings("ReferenceEquality")
  public synchronized boolean beginRead() {
    boolean isFree = reader == null;
    if (isFree) {
      reader = Thread.currentThread();
      isRead = false;
      ofLastRead = lifetime.endsAfter(reads + 1) && isWorthwhile() ? offered.get() : null;
    }
    return isFree;
  }

  /**
   * Evicts the storage at the start of its last read, if this is it, and returns new storage of a
   * scope's that has its bytes and may be overwritten.
   */
  public synchronized @Nullable Storage tryTakeOver(Scope scope) {
    return tryEvict() ? storage.passOnBlock(scope) : null;
  }

  /** Ends the call, which counts unless it has only made a view. */
  public synchronized void endRead() {
    if (isRead) {
      lifetime.noteReads(reads + 1);
      if (tryEvict()) {
        storage.giveUpBlock();
      } else {
        reads++;
      }
    }
    reader = null;
    ofLastRead = null;
  }

  private boolean tryEvict() {
    if (ofLastRead == null || isSettled || evictedWith != null) {
      return false;
    }
    Evicted.add(this);
    evictedWith = ofLastRead;
    reads++;
    return true;
  }

  /** Makes sure that the bytes are there, and stay for as long as this thread may use them. */
  @SuppressWarnings("ReferenceEquality")
  void beforeUse() {
    synchronized (this) {
      if (reader == Thread.currentThread() && evictedWith == null && reads < MOST_READS) {
        isRead = true;
        return;
      }
      lifetime.noteReads(reads + 1);
    }
    settle();
  }

  synchronized boolean isEvicted() {
    return evictedWith != null;
  }

  /** Settles evicted storage that the program has kept, which lets go of its sources. */
  void settleAsKept() {
    if (isEvicted()) {
      lifetime.noteKept();
      settle();
    }
  }

  /**
   * It computes with no lock held, so two threads may both do so. If that fails, the next use tries
   * again.
   */
  private void settle() {
    Recipe recipe = settleUnlessEvicted();
    if (recipe == null) {
      return;
    }
    for (Storage source : recipe.sources()) {
      Evictable other = source.evictable();
      if (other != null) {
        other.settle();
      }
    }
    try (Scope _ = Scope.open()) {
      restore(copyOf(recipe.compute()));
    }
  }

  private BlockLease copyOf(Storage again) {
    try {
      BlockLease block = NativePool.lease(storage, storage.size());
      Memory.copy(again.address(), block.address, storage.size());
      return block;
    } finally {
      Reference.reachabilityFence(again);
    }
  }

  private synchronized @Nullable Recipe settleUnlessEvicted() {
    if (evictedWith == null) {
      isSettled = true;
      storage.setEvictable(null);
    }
    return evictedWith;
  }

  private synchronized void restore(BlockLease block) {
    if (evictedWith == null) {
      NativePool.recycle(block);
      return;
    }
    storage.takeBlock(block);
    evictedWith = null;
    var _ = settleUnlessEvicted();
  }
}
