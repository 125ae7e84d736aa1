package dev.balboa.internal.jit;

import dev.balboa.internal.ops.indexing.InPlaceOp;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The memory of one run of a plan.
 *
 * <p>The storage that a run makes belongs to no scope. The run counts the values that refer to it,
 * views included, and gives it back to the pool with the last, so the next step gets a block that
 * is still in the cache. A step that holds the only use of some storage may write into it.
 * Arguments and constants are not counted, and so are never written.
 */
final class Buffers {
  /**
   * An extra reference on a variable's storage, which keeps it from being recycled in case the run
   * fails.
   */
  private static final int BORROWED = 1 << 30;

  private final List<Storage> borrowed = new ArrayList<>();
  private final List<Storage> overwritten = new ArrayList<>();
  private final List<Runnable> undo = new ArrayList<>();

  /**
   * How many more bytes may be saved for undoing in-place updates. Beyond that, copying the
   * variables is cheaper.
   */
  private long undoBytes;

  private boolean canFail = true;

  /** Returns a new tensor with one use. */
  static Dense allocate(Spec spec) {
    Dense tensor = Dense.unscoped(spec);
    tensor.storage().setUses(1);
    return tensor;
  }

  /** Likewise, but never on the heap, so that threads can each write a part. */
  static Dense pinned(Spec spec) {
    Dense tensor = Dense.pinned(spec);
    tensor.storage().setUses(1);
    return tensor;
  }

  /** Runs a kernel, frees its temporaries, and returns its results with one use each. */
  static Dense[] own(Supplier<Dense[]> kernel) {
    try (Scope scope = Scope.open()) {
      Dense[] results = kernel.get();
      for (Dense result : results) {
        if (result.storage().belongsTo(scope)) {
          result.storage().keep();
          result.storage().setUses(1);
        } else {
          retain(result);
        }
      }
      return results;
    }
  }

  static void retain(Dense tensor) {
    Storage storage = tensor.storage();
    if (storage.uses() > 0) {
      storage.setUses(storage.uses() + 1);
    }
  }

  static void release(Dense tensor) {
    Storage storage = tensor.storage();
    if (storage.uses() > 0) {
      storage.setUses(storage.uses() - 1);
      if (storage.uses() == 0) {
        storage.recycle();
      }
    }
  }

  static void release(Dense[] tensors) {
    for (Dense tensor : tensors) {
      release(tensor);
    }
  }

  /** Stops counting a result, and gives its storage to the caller's scope if the run made it. */
  static void handOver(Dense result) {
    if (result.storage().uses() > 0) {
      result.storage().setUses(0);
      result.storage().joinScope();
    }
  }

  /** Stops counting a result, and returns whether nothing else refers to its storage. */
  static boolean takeOut(Dense result) {
    int uses = result.storage().uses();
    if (uses > 0) {
      result.storage().setUses(0);
    }
    return uses == 1;
  }

  /** Starts to count the value of a variable, to which nothing else refers. */
  Dense borrow(Dense value) {
    value.storage().setUses(BORROWED + 1);
    borrowed.add(value.storage());
    undoBytes += Dense.byteSize(value.dtype(), value.shape());
    return value;
  }

  /** Notes that no later step can fail, so the variables' old values may now be overwritten. */
  void passLastFailure() {
    canFail = false;
  }

  /**
   * Returns whether the caller holds the only reference to a tensor, and so may overwrite it. If
   * so, it is taken to be overwritten.
   */
  boolean mayOverwrite(Dense tensor) {
    int uses = tensor.storage().uses();
    if (uses == BORROWED + 1 && !canFail && tensor.isWritable()) {
      overwritten.add(tensor.storage());
      return true;
    }
    return uses == 1 && tensor.isWritable();
  }

  /**
   * Returns whether a variable's old value is gone, so that {@link #rollBack} cannot restore it.
   */
  boolean hasOverwritten(Dense value) {
    return overwritten.contains(value.storage());
  }

  /** Applies an op in place, to its first input, if no other code can observe that input. */
  boolean tryPatch(InPlaceOp op, Dense[] inputs) {
    Dense whole = inputs[0];
    if (!op.canPatch(whole.dtype())) {
      return false;
    }
    if (!mayOverwrite(whole)) {
      Dense values = inputs[op.valuesInput()];
      long bytes = Dense.byteSize(values.dtype(), values.shape()) + InPlaceOp.UNDO_OVERHEAD_BYTES;
      if (whole.storage().uses() != BORROWED + 1 || !whole.isWritable() || bytes > undoBytes) {
        return false;
      }
      undoBytes -= bytes;
      undo.add(op.saveForUndo(inputs));
    }
    op.patch(inputs);
    return true;
  }

  /**
   * After a failure, restores the variables, except those that have been overwritten beyond
   * undoing.
   */
  void rollBack() {
    undo.reversed().forEach(Runnable::run);
    borrowed.forEach(storage -> storage.setUses(0));
  }

  /** After a success, frees the variables' old values, unless they are among the results. */
  void endLoans() {
    for (Storage storage : borrowed) {
      storage.setUses(storage.uses() - BORROWED);
      if (storage.uses() == 0) {
        storage.recycle();
      }
    }
  }
}
