package dev.balboa.internal.jit;

import dev.balboa.internal.ops.array.Reshape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Fusion by blocks of rows: gathers neighbouring tasks on large tensors into {@link BlockStep}s.
 * That joins what one loop cannot, such as a reduction and its consumers, or several results.
 */
final class RowBlocking {
  /** Less than this stays in the level 2 caches anyway. */
  private static final long LEAST_BYTES = 2 << 20;

  private static final int MOST_MEMBERS = 64;

  private final List<Task> done = new ArrayList<>();
  private final Map<Value, Integer> uses;
  private final Map<Value, Integer> innerUses = new HashMap<>();
  private final List<BlockStep.Member> members = new ArrayList<>();

  /** For each result of a member, whether its rows can be read within the block. */
  private final Map<Value, Boolean> made = new HashMap<>();

  private long rows;

  private RowBlocking(Map<Value, Integer> uses) {
    this.uses = uses;
  }

  /** Returns tasks with the same results. */
  static List<Task> apply(List<Task> tasks, List<Value> results) {
    RowBlocking blocking = new RowBlocking(Task.uses(tasks, results));

    tasks.forEach(blocking::place);
    blocking.close();
    return blocking.done;
  }

  /** A task that neither joins the open block nor needs it goes before it. */
  private void place(Task task) {
    if (!members.isEmpty() && members.size() < MOST_MEMBERS && tryJoin(task)) {
      return;
    }
    long own = rowsOfLargest(task);
    if (!Collections.disjoint(made.keySet(), task.inputs())
        || (own > 1 && task.step().byRows(task, own) != null)) {
      close();
    }
    if (members.isEmpty() && own > 1) {
      rows = own;
      if (tryJoin(task)) {
        return;
      }
    }
    done.add(task);
  }

  /**
   * Returns how many rows the largest of a task's tensors has, or 0 if that is too small to start a
   * block.
   */
  private static long rowsOfLargest(Task task) {
    Value largest = task.result();
    for (Value input : task.inputs()) {
      if (!input.hasKnownShape() || !largest.hasKnownShape()) {
        return 0;
      }
      largest = input.bytes() > largest.bytes() ? input : largest;
    }
    return largest.bytes() >= LEAST_BYTES / 4.0 ? largest.size(0) : 0;
  }

  private boolean tryJoin(Task task) {
    RowWise form = task.step().byRows(task, rows);
    if (form == null
        || task.result().bytes() == 0
        || (task.settledOp() instanceof Reshape && !made.containsKey(task.inputs().getFirst()))) {
      return false;
    }
    for (int i = 0; i < task.inputs().size(); i++) {
      Boolean isReadable = made.get(task.inputs().get(i));
      if (isReadable != null && !(isReadable && form.isCut().get(i))) {
        return false;
      }
    }
    members.add(new BlockStep.Member(task, form));
    made.put(task.result(), !form.isSum());
    task.inputs().forEach(input -> innerUses.merge(input, 1, Integer::sum));
    return true;
  }

  private void close() {
    // A view that only later tasks read is made from the whole result.
    List<Task> views = new ArrayList<>();
    for (BlockStep.Member member : List.copyOf(members).reversed()) {
      if (member.isView() && usesWithin(member.task().result()) == 0) {
        members.remove(member);
        views.addFirst(member.task());
        member.task().inputs().forEach(input -> innerUses.merge(input, -1, Integer::sum));
      }
    }
    if (isWorthwhile()) {
      done.add(
          BlockStep.task(
              List.copyOf(members),
              rows,
              value -> uses.getOrDefault(value, 0) > usesWithin(value)));
    } else {
      members.forEach(member -> done.add(member.task()));
    }
    done.addAll(views);
    members.clear();
    made.clear();
    innerUses.clear();
  }

  private int usesWithin(Value value) {
    return innerUses.getOrDefault(value, 0);
  }

  /** Returns whether the block is large, and saves at least a third of its passes over memory. */
  private boolean isWorthwhile() {
    List<BlockStep.Member> working = new ArrayList<>(members);
    working.removeIf(BlockStep.Member::isView);
    Set<Value> cut = new HashSet<>();
    working.forEach(member -> cut.addAll(member.cutValues()));
    double distinct = cut.stream().mapToDouble(Value::bytes).sum();
    return distinct >= LEAST_BYTES && BlockStep.passedBytes(working) >= 1.5 * distinct;
  }
}
