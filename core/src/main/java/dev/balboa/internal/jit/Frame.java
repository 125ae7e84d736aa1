package dev.balboa.internal.jit;

import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.SliceUpdate;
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

/**
 * A fixed place for each value of a plan, and the calls that fill them. Views, and whatever is the
 * same in every iteration, are worked out as it is made, and need no call.
 */
final class Frame implements AutoCloseable {

  private final FixedFactors factors = new FixedFactors(this::allocate);

  private final Map<Value, Dense> tensors = new HashMap<>();
  private final Set<Value> changing = new HashSet<>();
  private final List<Runnable> calls = new ArrayList<>();
  private final List<Dense> owned = new ArrayList<>();
  private final List<Dense> computed = new ArrayList<>();
  private final Buffers buffers = new Buffers();
  private final Map<Value, Value> overwritten;

  /** Takes the results that are to be written where some other value lies. */
  Frame(Map<Value, Value> overwritten) {
    this.overwritten = overwritten;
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

  /** Returns the dense place of a value that each iteration writes. */
  Dense addChanging(Value value) {
    Value old = overwritten.get(value);
    Dense place = old == null ? allocate(value.spec()) : tensorOf(old).sameView();
    tensors.put(value, place);
    changing.add(value);
    return place;
  }

  /** Takes a value that is the same in every iteration. */
  void addFixed(Value value, Dense tensor) {
    tensors.put(value, tensor.storage().heap() == null ? tensor : copyOf(tensor));
  }

  void add(Task task) {
    Dense[] inputs = task.inputs().stream().map(this::tensorOf).toArray(Dense[]::new);
    if (task.inputs().stream().noneMatch(changing::contains)) {
      Dense[] results = runStep(task.step(), inputs);
      computed.addAll(List.of(results));
      IntStream.range(0, results.length).forEach(i -> addFixed(task.results().get(i), results[i]));
    } else if (!mayBeView(task) || !tryView(task, inputs)) {
      Dense[] results = task.results().stream().map(this::addChanging).toArray(Dense[]::new);
      for (int i = 0; i < 2 && task.step().multiplies(); i++) {
        if (!changing.contains(task.inputs().get(i))) {
          inputs[i] = factors.prepared(inputs[i], i == 0, results[0]);
        }
      }
      Runnable general = () -> runAndCopy(task.step(), inputs, results);
      calls.add(task.step().bind(inputs, results, general));
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean tryView(Task task, Dense[] inputs) {
    Dense result = runStep(task.step(), inputs)[0];
    computed.add(result);
    boolean isView = result.storage() == inputs[0].storage();
    if (isView) {
      tensors.put(task.result(), result);
      changing.add(task.result());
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
    calls.add(
        Copies.kernel(copy.dtype().byteSize())
            .bind(
                copy.shape().toArray(),
                operand(copy, copy.rank()),
                operand(tensorOf(value), copy.rank())));
    return copy;
  }

  /** Returns the calls of one iteration. */
  Runnable[] calls() {
    return calls.toArray(Runnable[]::new);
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

  private Dense copyOf(Dense tensor) {
    Dense copy = allocate(Spec.of(tensor));
    SliceUpdate.copyInto(copy, tensor);
    return copy;
  }

  private Dense allocate(Spec spec) {
    owned.add(Dense.pinned(spec));
    return owned.getLast();
  }

  @Override
  public void close() {
    try {
      computed.forEach(Buffers::release);
      owned.forEach(tensor -> tensor.storage().recycle());
    } finally {
      Reference.reachabilityFence(tensors);
    }
  }
}
