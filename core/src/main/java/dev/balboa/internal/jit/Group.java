package dev.balboa.internal.jit;

import static java.util.Objects.requireNonNull;

import dev.balboa.Shape;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.kernels.AxisKernel;
import dev.balboa.kernels.Elementwise;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Element-wise calls that are fused into one loop. Only the last one's result is stored or reduced.
 */
final class Group {
  /** C2's time grows faster than a loop's length, and past some length it gives up. */
  private static final int MOST_STEPS = 100;

  /** Each input takes a register for its address, and a stream of the prefetcher. */
  private static final int MOST_INPUTS = 8;

  private static final int CHEAP_STEPS = 3;

  private final Task root;

  /** The calls from the last to the first, the root among them unless it reduces. */
  private final List<Task> members = new ArrayList<>();

  private final Set<Value> inputs = new LinkedHashSet<>();
  private int steps;
  private boolean isOpen = true;

  Group(Task root) {
    this.root = root;
    if (root.settledOp() instanceof Reduce) {
      inputs.addAll(root.inputs());
    } else {
      add(root);
      isOpen = kernelOf(root).isVectorised();
    }
  }

  /** Returns whether computing a call again costs less than storing and loading its result. */
  static boolean isCheap(Task task) {
    return kernelOf(task).cost() <= CHEAP_STEPS
        && task.inputs().stream().distinct().filter(v -> v.shape().numElements() > 1).count() <= 1;
  }

  /** Returns a member's inputs, without the sizes that a broadcast takes. */
  static List<Value> operandsOf(Task task) {
    return task.settledOp() instanceof Broadcast ? task.inputs().subList(0, 1) : task.inputs();
  }

  /** Returns whether an element-wise call can join, without being computed for more positions. */
  boolean accepts(Task task) {
    Elementwise kernel = kernelOf(task);
    Set<Value> loads = new HashSet<>(inputs);
    loads.addAll(task.inputs());
    loads.removeIf(Group::isBaked);
    return isOpen
        && kernel.isVectorised()
        && !(root.settledOp() instanceof Reduce && kernel.hasRareCases())
        && task.result().shape().numElements() == positions().numElements()
        && steps + kernel.cost() <= MOST_STEPS
        && loads.size() - 1 <= MOST_INPUTS;
  }

  void add(Task task) {
    members.add(task);
    inputs.remove(task.result());
    inputs.addAll(operandsOf(task));
    steps += task.settledOp() instanceof Broadcast ? 0 : kernelOf(task).cost();
  }

  /** Returns the one task that does the work of all members. */
  Task toTask() {
    List<Task> calls = members.reversed();
    List<Task> computing = new ArrayList<>(calls);
    computing.removeIf(call -> !(call.settledOp() instanceof Pointwise));
    if (root.settledOp() instanceof Reduce reduce) {
      return calls.isEmpty()
          ? new Task(
              ReduceStep.of(reduce, root.inputs().getFirst().spec(), root.result().spec()),
              root.inputs(),
              root.results())
          : reduction(reduce, calls, computing);
    }
    if (computing.size() == 1) {
      // The op's own kernel is shared with eager calls, and may be compiled already.
      List<Value> operands = root.inputs().stream().map(this::throughBroadcasts).toList();
      Step step = new MapStep(root.step().describe(), kernelOf(root), root.result().spec());
      return new Task(step, operands, root.results());
    }
    List<Value> loaded = loadedInputs();
    Elementwise kernel = new Recipe(calls, loaded, root.result()).map();
    return new Task(
        new MapStep(describe(computing), kernel, root.result().spec()), loaded, root.results());
  }

  private Task reduction(Reduce reduce, List<Task> calls, List<Task> computing) {
    List<Value> loaded = loadedInputs();
    AxisKernel kernel = new Recipe(calls, loaded, root.inputs().getFirst()).reduction(reduce);
    String name = describe(Stream.concat(computing.stream(), Stream.of(root)).toList());
    return new Task(
        new ReduceStep(name, reduce, kernel, positions(), root.result().spec()),
        loaded,
        root.results());
  }

  /** The largest comes first, since a reduction walks in the order that suits its first input. */
  private List<Value> loadedInputs() {
    List<Value> loaded = new ArrayList<>(inputs);
    loaded.removeIf(Group::isBaked);
    loaded.sort(Comparator.comparingLong(value -> -value.shape().numElements()));
    return loaded.isEmpty() ? List.copyOf(inputs) : loaded;
  }

  private Value throughBroadcasts(Value value) {
    Value source = value;
    for (Task member : members) {
      if (member.result().equals(source)) {
        source = member.inputs().getFirst();
      }
    }
    return source;
  }

  private Shape positions() {
    return (root.settledOp() instanceof Reduce ? root.inputs().getFirst() : root.result()).shape();
  }

  private static boolean isBaked(Value value) {
    return value.isConstant() && value.shape().numElements() == 1;
  }

  static Elementwise kernelOf(Task task) {
    return ((Pointwise) requireNonNull(task.settledOp())).kernel(task.inputs().getLast().dtype());
  }

  private static String describe(List<Task> calls) {
    return "fused" + calls.stream().map(task -> task.step().describe()).toList();
  }
}
