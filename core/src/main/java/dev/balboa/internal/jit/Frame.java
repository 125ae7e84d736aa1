package dev.balboa.internal.jit;

import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Operand;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fixed place for each value of a plan, and the calls that fill them. Views, and whatever never
 * changes, are worked out as it is made, and need no call.
 *
 * <p>A branch or a loop within a loop has an inner frame. Its calls that read only what the outer
 * frames hold are its prologue, which runs once each time that it is entered.
 */
final class Frame implements AutoCloseable {
  /** A frame reuses no memory, and should stay in the level 2 cache. */
  private static final long MOST_BYTES = 512 << 10;

  private final FixedFactors factors = new FixedFactors(this::allocate);

  private final Map<Value, Dense> tensors = new HashMap<>();
  private final Set<Storage> writtenOnEntry = new HashSet<>();
  private final Set<Storage> writtenByIteration = new HashSet<>();
  private final List<Runnable> prologue = new ArrayList<>();
  private final List<Runnable> calls = new ArrayList<>();
  private final List<Dense> owned = new ArrayList<>();
  private final List<Dense> computed = new ArrayList<>();
  private final List<Frame> inners = new ArrayList<>();
  private final Buffers buffers = new Buffers();
  private final Map<Value, Value> overwritten;
  private final @Nullable Frame outer;

  /** Takes the results that are to be written where some other value lies. */
  Frame(Map<Value, Value> overwritten) {
    this(overwritten, null);
  }

  private Frame(Map<Value, Value> overwritten, @Nullable Frame outer) {
    this.overwritten = overwritten;
    this.outer = outer;
  }

  /** Returns an inner frame, which is closed with this one. */
  Frame inner(Map<Value, Value> overwrittenThere) {
    inners.add(new Frame(overwrittenThere, this));
    return inners.getLast();
  }

  /** Returns whether all values of a plan have known shapes, and are small enough for a frame. */
  static boolean canHold(Plan plan) {
    return plan.tasks().stream()
            .allMatch(task -> task.results().stream().allMatch(Value::hasKnownShape))
        && plan.tasks().stream()
                .filter(task -> !mayBeView(task))
                .flatMap(task -> task.results().stream())
                .mapToDouble(Value::bytes)
                .sum()
            <= MOST_BYTES;
  }

  /**
   * Returns whether a task's result is usually a view of its first input, at the same place in
   * every iteration.
   */
  static boolean mayBeView(Task task) {
    Op op = task.settledOp();
    return (op instanceof Reshape
            || op instanceof Permute
            || op instanceof Broadcast
            || op instanceof SliceUpdate.View)
        && task.inputs().stream().skip(1).allMatch(Value::isConstant);
  }

  /** Returns the address of a tensor of a frame. */
  static long addressOf(Dense tensor) {
    return tensor.storage().address() + tensor.offset();
  }

  /** Returns a tensor of a frame as an operand that broadcasts to a rank. */
  static Operand operand(Dense tensor, int rank) {
    return new Operand(addressOf(tensor), tensor.broadcastStrides(rank));
  }

  /** Returns a call that copies one tensor of a frame, broadcast, to another. */
  static Runnable copying(Dense from, Dense to) {
    return Copies.kernel(to.dtype().byteSize())
        .bind(to.shape().toArray(), operand(to, to.rank()), operand(from, to.rank()));
  }

  /** Returns a call that makes some others in order. */
  static Runnable inOrder(List<Runnable> parts) {
    Runnable[] all = parts.toArray(Runnable[]::new);
    return () -> {
      for (Runnable part : all) {
        part.run();
      }
    };
  }

  /** Returns whether any call writes to a tensor, so that it cannot be read yet. */
  boolean changes(Dense tensor) {
    return writtenByIteration.contains(tensor.storage())
        || writtenOnEntry.contains(tensor.storage())
        || (outer != null && outer.changes(tensor));
  }

  /** Returns the dense place of a value that each iteration writes. */
  Dense addChanging(Value value) {
    Value old = overwritten.get(value);
    return place(
        value, old == null ? allocate(value.spec()) : tensorOf(old).sameView(), writtenByIteration);
  }

  private Dense addOnEntry(Value value) {
    return place(value, allocate(value.spec()), writtenOnEntry);
  }

  private Dense place(Value value, Dense place, Set<Storage> written) {
    tensors.put(value, place);
    written.add(place.storage());
    return place;
  }

  /** Takes a value that is the same in every iteration. It may be one of an outer frame. */
  void addFixed(Value value, Dense tensor) {
    tensors.put(value, tensor.storage().heap() == null ? tensor : copyOf(tensor));
  }

  void add(Task task) {
    Dense[] inputs = task.inputs().stream().map(this::tensorOf).toArray(Dense[]::new);
    // An inner frame may never be entered, so nothing in it may fail before that.
    if (Stream.of(inputs).noneMatch(this::changes) && (outer == null || !task.step().canFail())) {
      Dense[] results = runStep(task.step(), inputs);
      computed.addAll(List.of(results));
      IntStream.range(0, results.length).forEach(i -> addFixed(task.results().get(i), results[i]));
    } else if (!mayBeView(task) || !tryView(task, inputs)) {
      addCall(task, inputs);
    }
  }

  private void addCall(Task task, Dense[] inputs) {
    boolean repeats = Stream.of(inputs).map(Dense::storage).anyMatch(writtenByIteration::contains);
    Dense[] results =
        task.results().stream()
            .map(repeats ? this::addChanging : this::addOnEntry)
            .toArray(Dense[]::new);
    for (int i = 0; i < 2 && task.step().multiplies(); i++) {
      if (!changes(inputs[i])) {
        inputs[i] = factors.prepared(inputs[i], i == 0, results[0]);
      }
    }
    Runnable general = () -> runAndCopy(task.step(), inputs, results);
    (repeats ? calls : prologue).add(task.step().bind(this, inputs, results, general));
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean tryView(Task task, Dense[] inputs) {
    Dense result = runStep(task.step(), inputs)[0];
    computed.add(result);
    boolean isView = result.storage() == inputs[0].storage();
    if (isView) {
      tensors.put(task.result(), result);
    }
    return isView;
  }

  /** Returns a dense place that holds a value at the end of each iteration. */
  Dense contiguous(Value value) {
    return tensorOf(value).isContiguous() ? tensorOf(value) : copied(value);
  }

  /** Returns a new dense place, to which each iteration copies a value. */
  Dense copied(Value value) {
    Dense copy = allocate(value.spec());
    copyInto(copy, value);
    return copy;
  }

  /** Makes each iteration copy a value to a place. */
  void copyInto(Dense place, Value value) {
    calls.add(copying(tensorOf(value), place));
  }

  /** Returns the calls that come before the first iteration. */
  List<Runnable> prologue() {
    return prologue;
  }

  /** Returns the calls of one iteration. */
  List<Runnable> calls() {
    return calls;
  }

  private Dense tensorOf(Value value) {
    if (value.isConstant() && !tensors.containsKey(value)) {
      addFixed(value, value.constant());
    }
    return Objects.requireNonNull(tensors.get(value));
  }

  /**
   * The step gets uses of its own, so it overwrites nothing, and new views, on which no kernel has
   * left a note.
   */
  private Dense[] runStep(Step step, Dense[] inputs) {
    Dense[] given = new Dense[inputs.length];
    for (int i = 0; i < given.length; i++) {
      given[i] = inputs[i].sameView();
      Buffers.retain(given[i]);
    }
    return step.run(given, buffers);
  }

  private void runAndCopy(Step step, Dense[] inputs, Dense[] places) {
    Dense[] results = runStep(step, inputs);
    for (int i = 0; i < places.length; i++) {
      SliceUpdate.copyInto(places[i], results[i]);
    }
    Buffers.release(results);
  }

  /** Returns a copy of a tensor at a fixed address, which lasts as long as the frame. */
  Dense copyOf(Dense tensor) {
    Dense copy = allocate(Spec.of(tensor));
    SliceUpdate.copyInto(copy, tensor);
    return copy;
  }

  /** Returns a dense place that lasts as long as the frame. */
  Dense allocate(Spec spec) {
    owned.add(Dense.pinned(spec));
    return owned.getLast();
  }

  @Override
  public void close() {
    try {
      inners.forEach(Frame::close);
      computed.forEach(Buffers::release);
      owned.forEach(tensor -> tensor.storage().recycle());
    } finally {
      Reference.reachabilityFence(tensors);
    }
  }
}
