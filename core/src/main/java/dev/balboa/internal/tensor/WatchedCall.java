package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import dev.balboa.internal.storage.Evictable;
import dev.balboa.internal.storage.Lifetime;
import dev.balboa.internal.storage.Recipe;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.storage.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * An eager call on large tensors outside every scope. It counts as a read of its {@link Evictable}
 * inputs, and is the recipe for its first result.
 */
@SuppressWarnings("ArrayRecordComponent")
record WatchedCall(Op op, Dense[] inputs) implements Recipe {
  /**
   * From here on, a warm block saves more than the 10 microseconds that finding a call's site
   * takes.
   */
  private static final long LEAST_BYTES = 384 << 10;

  /** Once so many results in a row have gone unread, only one in so many is watched. */
  private static final int PATIENCE = 64;

  /** The large results since a watched one was last read. A lost update is harmless. */
  private static int unread;

  /** Returns whether a call with one result is worth watching. */
  static boolean suits(Op op, Dense[] inputs, Spec result) {
    boolean isLarge =
        Evictable.isWorthwhile()
            && result.shape().numElements() >= LEAST_BYTES / result.dtype().byteSize();
    return suits(op, inputs, isLarge);
  }

  /** Likewise for a call whose results are not known yet. */
  static boolean suits(Op op, Dense[] inputs) {
    boolean isLarge = false;
    for (Dense input : inputs) {
      isLarge |= input.storage().size() >= LEAST_BYTES;
    }
    return suits(op, inputs, isLarge && Evictable.isWorthwhile());
  }

  private static boolean suits(Op op, Dense[] inputs, boolean isLarge) {
    boolean readsWatched = false;
    for (Dense input : inputs) {
      readsWatched |= input.storage().evictable() != null;
    }
    if (!(readsWatched || isLarge) || Scope.current() != null || !CallSites.isPure(op.getClass())) {
      return false;
    }
    int count = readsWatched ? 0 : unread + 1;
    unread = count < 2 * PATIENCE ? count : PATIENCE;
    return unread <= PATIENCE;
  }

  /** Runs the op. Its own scope tells a new result from a view, and releases its temporaries. */
  Tensor[] run() {
    List<Evictable> read = beginReads();
    try (Scope scope = Scope.open()) {
      Dense[] results =
          op instanceof PointwiseOp pointwise
              ? new Dense[] {runOverInput(pointwise, read, scope)}
              : runOp();
      Storage first = results[0].storage();
      boolean isNew = first.belongsTo(scope);
      for (Dense result : results) {
        result.storage().leave(scope);
      }
      Lifetime lifetime =
          isNew && first.size() >= LEAST_BYTES && Evictable.isWorthwhile()
              ? CallSites.current()
              : null;
      if (lifetime != null) {
        Evictable.watch(first, lifetime, this);
      }
      return Arrays.copyOf(results, results.length, Tensor[].class);
    } finally {
      read.forEach(Evictable::endRead);
    }
  }

  private List<Evictable> beginReads() {
    List<Evictable> read = new ArrayList<>();
    for (Dense input : inputs) {
      Evictable watched = input.storage().evictable();
      if (watched != null && watched.beginRead()) {
        read.add(watched);
      }
    }
    return read;
  }

  /** Writes the result over an input that is being read for the last time, if there is one. */
  @SuppressWarnings("ReferenceEquality")
  private Dense runOverInput(PointwiseOp pointwise, List<Evictable> read, Scope scope) {
    Spec spec = pointwise.infer(inputs);
    for (Dense input : inputs) {
      Evictable watched = input.storage().evictable();
      Storage taken =
          watched != null && read.contains(watched) && liesAsResult(input.storage(), spec)
              ? watched.tryTakeOver(scope)
              : null;
      if (taken != null) {
        Dense result = input.movedTo(taken);
        Dense[] moved = inputs.clone();
        Arrays.setAll(
            moved, i -> inputs[i].storage() == input.storage() ? input.movedTo(taken) : inputs[i]);
        return pointwise.runInto(result, moved);
      }
    }
    return pointwise.run(inputs, spec);
  }

  /** Returns whether every input that views some storage fills it, just as the result would. */
  @SuppressWarnings("ReferenceEquality")
  private boolean liesAsResult(Storage storage, Spec result) {
    for (Dense input : inputs) {
      if (input.storage() == storage && !(input.isContiguous() && Spec.of(input).equals(result))) {
        return false;
      }
    }
    return storage.size() == Dense.byteSize(result.dtype(), result.shape());
  }

  private Dense[] runOp() {
    return op.runAll(inputs, op.inferAll(inputs));
  }

  @Override
  public List<Storage> sources() {
    List<Storage> sources = new ArrayList<>();
    for (Dense input : inputs) {
      sources.add(input.storage());
    }
    return sources;
  }

  @Override
  public Storage compute() {
    return runOp()[0].storage();
  }
}
