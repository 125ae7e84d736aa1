package dev.balboa.internal.jit;

import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.indexing.SumOfViews;
import dev.balboa.internal.ops.indexing.TakeAlongAxis;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.reduction.ArgMinMax;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Variance;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Joins a loop's neighbouring calls on tiny tensors into {@link UnrolledStep}s, where that is
 * quicker.
 */
final class Unrolling {
  /** Longer code would no longer fit into the processor's caches, and would take C2 seconds. */
  private static final int MOST_OPERATIONS = 8000;

  // What things cost in a frame, in scalar operations of about a third of a nanosecond.
  private static final int ELEMENT_COPIED = 3;
  private static final int MAP_CALL = 40;
  private static final int REDUCTION_CALL = 100;
  private static final long VIEW_ADDED = 250;
  private static final int PRODUCT_CALL = 400;
  private static final int INDEXING_CALL = 400;
  private static final int GENERAL_CALL = 2000;

  private final Set<Value> changing;
  private final Map<Value, Integer> uses;
  private final List<Task> done = new ArrayList<>();
  private final List<Task> group = new ArrayList<>();
  private final Set<Value> ofGroup = new HashSet<>();
  private long operations;
  private long operationsBefore;

  private Unrolling(Map<Value, Integer> uses, List<Value> changing) {
    this.changing = new HashSet<>(changing);
    this.uses = uses;
  }

  /** Takes a step's calls, and those of its inputs that differ from one iteration to the next. */
  static Planner.Calls apply(Planner.Calls calls, List<Value> changing) {
    List<Task> tasks =
        calls.tasks().stream().flatMap(call -> Decomposition.of(call).stream()).toList();
    Unrolling unrolling = new Unrolling(Task.uses(tasks, calls.results()), changing);
    tasks.forEach(unrolling::add);
    unrolling.endGroup();
    return new Planner.Calls(unrolling.done, calls.results());
  }

  private void add(Task call) {
    boolean changes = !Collections.disjoint(changing, call.inputs());
    if (changes) {
      changing.addAll(call.results());
    }
    if (changes && tryJoin(call)) {
      return;
    }
    // A call that reads nothing of the group goes ahead of it.
    if (!Collections.disjoint(ofGroup, call.inputs())) {
      endGroup();
    }
    done.add(call.step() instanceof CondStep cond ? cond.unrolled(call, changing) : call);
  }

  private boolean tryJoin(Task call) {
    if (!Scalariser.isTiny(call) || operationsBefore + operations > MOST_OPERATIONS) {
      return false;
    }
    Scalariser trial = new Scalariser();
    Planner.changing(call.inputs()).forEach(trial::addInput);
    if (!trial.tryAdd(call)) {
      return false;
    }
    group.add(call);
    ofGroup.addAll(call.results());
    operations += trial.operations();
    return true;
  }

  private void endGroup() {
    Map<Value, Integer> within = Task.uses(group, List.of());
    List<Value> results =
        group.stream()
            .flatMap(call -> call.results().stream())
            .filter(x -> uses.getOrDefault(x, 0) > within.getOrDefault(x, 0))
            .toList();
    long copied =
        Value.elements(
            Stream.concat(
                UnrolledStep.inputsOf(group).filter(changing::contains), results.stream()));
    if (MAP_CALL + operations + ELEMENT_COPIED * copied
        < group.stream().mapToLong(Unrolling::costAlone).sum()) {
      done.add(UnrolledStep.task(List.copyOf(group), results, changing));
      operationsBefore += operations;
    } else {
      done.addAll(group);
    }
    group.clear();
    ofGroup.clear();
    operations = 0;
  }

  private static long costAlone(Task call) {
    return Frame.mayBeView(call)
        ? 0
        : switch (call.settledOp()) {
          case Pointwise _ -> MAP_CALL;
          case Reduce _ -> REDUCTION_CALL;
          case Variance _, ArgMinMax _ -> 2 * REDUCTION_CALL;
          case SumOfViews sum -> VIEW_ADDED * sum.views().size();
          case Scatter _, TakeAlongAxis _, ResolveIndices _ -> INDEXING_CALL;
          case Matmul _ -> PRODUCT_CALL + Value.elements(call.inputs().stream());
          case null, default -> GENERAL_CALL;
        };
  }
}
