package dev.balboa.internal.jit;

import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.tensor.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Kernel fusion: gathers element-wise calls into groups that each run as one loop.
 *
 * <p>Going backwards, a call joins the group of its readers, so that its result is never stored.
 * One that cannot starts a group, as does a reduction.
 */
final class Fusion {
  /** A cheap call is computed again in each of up to so many groups, rather than stored. */
  private static final int MOST_COPIES = 3;

  /** For each value, the groups that read it. */
  private final Map<Value, Set<Group>> readers = new HashMap<>();

  /** The values that something other than a group reads. */
  private final Set<Value> stored;

  private Fusion(List<Value> results) {
    this.stored = new HashSet<>(results);
  }

  /** Returns tasks with the same results. Some may no longer be needed. */
  static List<Task> apply(List<Task> tasks, List<Value> results) {
    Fusion fusion = new Fusion(results);
    List<Supplier<Task>> fused = new ArrayList<>();
    for (Task task : tasks.reversed()) {
      Supplier<Task> placed = fusion.place(task);
      if (placed != null) {
        fused.add(placed);
      }
    }
    return fused.reversed().stream().map(Supplier::get).toList();
  }

  /** Returns what will stand in a task's place once every group is complete, if anything. */
  private @Nullable Supplier<Task> place(Task task) {
    Op op = task.settledOp();
    if (op instanceof Broadcast && task.inputs().getLast().isConstant()) {
      return placeBroadcast(task);
    }
    if (op instanceof Pointwise && canDissolve(task)) {
      readersOf(task.result()).forEach(group -> join(group, task));
      return null;
    }
    if (op instanceof Pointwise || op instanceof Reduce) {
      Group group = new Group(task);
      task.inputs().forEach(input -> readersOf(input).add(group));
      return group::toTask;
    }
    stored.addAll(task.inputs());
    return () -> task;
  }

  /** Looks through a broadcast op, since a fused loop broadcasts its inputs itself. */
  private @Nullable Supplier<Task> placeBroadcast(Task task) {
    readersOf(task.result()).forEach(group -> join(group, task));
    if (!stored.contains(task.result())) {
      return null;
    }
    stored.addAll(task.inputs());
    return () -> task;
  }

  private boolean canDissolve(Task task) {
    Set<Group> groups = readersOf(task.result());
    return !stored.contains(task.result())
        && (groups.size() == 1 || (groups.size() <= MOST_COPIES && Group.isCheap(task)))
        && groups.stream().allMatch(group -> group.accepts(task));
  }

  private void join(Group group, Task task) {
    group.add(task);
    Group.operandsOf(task).forEach(input -> readersOf(input).add(group));
  }

  private Set<Group> readersOf(Value value) {
    return readers.computeIfAbsent(value, _ -> new LinkedHashSet<>());
  }
}
