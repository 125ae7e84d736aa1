package dev.balboa.internal.jit;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Finds the parts of a loop's new state that a {@link Frame} can write straight over the old ones.
 */
final class StateInPlace {
  private StateInPlace() {}

  /** Returns, for each such result of a step, the input whose place it takes. */
  static Map<Value, Value> of(Plan step, int carries) {
    Map<Value, Value> places = new HashMap<>();
    for (int i = 0; i < carries; i++) {
      if (mayOverwrite(step, step.results().get(i), step.inputs().get(i))) {
        places.putIfAbsent(step.results().get(i), step.inputs().get(i));
      }
    }
    return places;
  }

  private static boolean mayOverwrite(Plan step, Value result, Value old) {
    Set<Value> views = new HashSet<>(Set.of(old));
    boolean isWritten = false;
    for (Task task : step.tasks()) {
      boolean writes = task.results().contains(result);
      if (!Collections.disjoint(views, task.inputs())) {
        if (isWritten || (writes && !readsFirst(task, views, old))) {
          return false;
        }
        if (Frame.mayBeView(task)) {
          views.add(task.result());
        }
      }
      isWritten |= writes;
    }
    return isWritten && Collections.disjoint(views, step.results());
  }

  /** Returns whether a task reads each element of the old value before it writes that place. */
  private static boolean readsFirst(Task task, Set<Value> views, Value old) {
    return task.step() instanceof UnrolledStep
        || (task.step() instanceof MapStep
            && task.inputs().stream().filter(views::contains).allMatch(old::equals));
  }
}
