package dev.balboa.internal.jit;

import dev.balboa.internal.tensor.Op;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A step in its place in a plan.
 *
 * @param step what is done
 * @param inputs what it reads
 * @param results what it gives
 */
record Task(Step step, List<Value> inputs, List<Value> results) {
  /** Returns the op, if this is a plain call whose shapes are known and have been accepted. */
  @Nullable Op settledOp() {
    return step instanceof CallStep call && call.isSettled() ? call.op() : null;
  }

  Value result() {
    return results.getFirst();
  }

  /** Returns how often each value is read, by some tasks or as a result. */
  static Map<Value, Integer> uses(List<Task> tasks, List<Value> results) {
    Map<Value, Integer> uses = new HashMap<>();
    Consumer<Value> count = value -> uses.merge(value, 1, Integer::sum);
    results.forEach(count);
    tasks.forEach(task -> task.inputs.forEach(count));
    return uses;
  }

  /** Returns those of some tasks that some values depend on, in order. */
  static List<Task> needed(List<Task> tasks, List<Value> results) {
    Set<Value> needed = new HashSet<>(results);
    List<Task> kept = new ArrayList<>();
    for (Task task : tasks.reversed()) {
      if (!Collections.disjoint(needed, task.results)) {
        kept.add(task);
        needed.addAll(task.inputs);
      }
    }
    return kept.reversed();
  }
}
