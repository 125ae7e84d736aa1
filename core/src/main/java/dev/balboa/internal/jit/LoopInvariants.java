package dev.balboa.internal.jit;

import dev.balboa.internal.tensor.Dense;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Loop-invariant code motion: a loop's step, divided into what is the same in every iteration and
 * the rest.
 *
 * @param before takes the captured tensors, and gives the invariants that the rest reads
 * @param each takes the state, the rows and those invariants, and gives the step's results
 */
record LoopInvariants(Plan before, Plan each) {
  /**
   * Invariants all live to the end of the loop, where a step frees each before it makes the next.
   */
  private static final long MOST_BYTES = 64 << 20;

  /**
   * Divides a step.
   *
   * @param changing how many of its inputs, from the first on, change with the iteration
   */
  static LoopInvariants of(Plan step, int changing) {
    List<Value> inputs = new ArrayList<>(step.inputs().subList(0, changing));
    Set<Value> varying = new HashSet<>(inputs);
    List<Task> once = new ArrayList<>();
    List<Task> repeated = new ArrayList<>();
    Set<Value> invariants = new LinkedHashSet<>(step.results());
    double room = MOST_BYTES;
    for (Task task : step.tasks()) {
      if (task.inputs().stream().anyMatch(varying::contains) || bytesOf(task) > room) {
        varying.addAll(task.results());
        invariants.addAll(task.inputs());
        repeated.add(task);
      } else {
        room -= bytesOf(task);
        once.add(task);
      }
    }
    invariants.removeIf(value -> value.isConstant() || varying.contains(value));
    inputs.addAll(invariants);
    List<Value> captured = step.inputs().subList(changing, step.inputs().size());
    return new LoopInvariants(
        new Plan(captured, once, List.copyOf(invariants), false),
        new Plan(inputs, repeated, step.results(), false));
  }

  private static double bytesOf(Task task) {
    return task.results().stream()
        .mapToDouble(value -> value.hasKnownShape() ? value.bytes() : Double.POSITIVE_INFINITY)
        .sum();
  }

  /** Returns the invariants, with one use each. */
  Dense[] compute(List<Dense> captured, Buffers buffers) {
    captured.forEach(Buffers::retain);
    return before.run(captured.toArray(Dense[]::new), buffers);
  }
}
