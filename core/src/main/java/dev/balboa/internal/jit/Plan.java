package dev.balboa.internal.jit;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Stops;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A compiled function: a list of steps that read and write numbered slots. Several threads may run
 * it at once.
 */
final class Plan implements Stops.Unstoppable {
  private static final int NOWHERE = -1;

  /**
   * The slots that a step, or the end of the plan, reads.
   *
   * @param slots the slot of each operand
   * @param isLast for each operand, whether nothing reads its slot afterwards
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Reads(int[] slots, boolean[] isLast) {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Instruction(Step step, Reads reads, int[] writes) {}

  private final List<Value> inputs;
  private final List<Task> tasks;
  private final List<Value> results;
  private final Dense[] constants;
  private final int[] inputSlots;
  private final Instruction[] instructions;
  private final Reads resultReads;

  /**
   * The first instruction after which none can fail, or {@link #NOWHERE} in the plan of a branch or
   * loop.
   */
  private final int firstSafe;

  /** Any step can run out of memory, which is unlikely only for a plan that has fitted before. */
  private volatile boolean hasFinished;

  Plan(List<Value> inputs, List<Task> tasks, List<Value> results, boolean isOutermost) {
    this.inputs = inputs;
    this.tasks = tasks;
    this.results = results;

    // Going backwards, the first sight of a value is its last use.
    Map<Value, Integer> slots = new HashMap<>();
    this.resultReads = reads(results, slots);
    this.instructions = new Instruction[tasks.size()];
    for (int i = instructions.length - 1; i >= 0; i--) {
      Task task = tasks.get(i);
      int[] writes = slotsOf(task.results(), slots);
      instructions[i] = new Instruction(task.step(), reads(task.inputs(), slots), writes);
    }
    this.inputSlots = slotsOf(inputs, slots);
    this.constants = new Dense[slots.size()];
    slots.forEach((value, slot) -> {
      if (value.isConstant()) {
        constants[slot] = value.constant();
      }
    });
    this.firstSafe = isOutermost ? afterLastFailure(instructions) : NOWHERE;
  }

  private static Reads reads(List<Value> values, Map<Value, Integer> slots) {
    Reads reads = new Reads(new int[values.size()], new boolean[values.size()]);
    for (int i = values.size() - 1; i >= 0; i--) {
      int next = slots.size();
      reads.slots[i] = slots.computeIfAbsent(values.get(i), _ -> next);
      reads.isLast[i] = reads.slots[i] == next;
    }
    return reads;
  }

  private static int[] slotsOf(List<Value> values, Map<Value, Integer> slots) {
    return values.stream().mapToInt(value -> slots.getOrDefault(value, NOWHERE)).toArray();
  }

  private static int afterLastFailure(Instruction[] instructions) {
    int position = instructions.length;
    while (position > 0 && !instructions[position - 1].step().canFail()) {
      position--;
    }
    return position;
  }

  /** Returns what is known of a result. */
  Spec resultSpec(int index) {
    return results.get(index).spec();
  }

  /** Runs the plan. It consumes one reference to each input, and returns one to each result. */
  Dense[] run(Dense[] arguments, Buffers buffers) {
    Dense[] slots = constants.clone();
    write(arguments, inputSlots, slots);
    for (int i = 0; i < instructions.length; i++) {
      if (i == firstSafe && hasFinished) {
        buffers.passLastFailure();
      }
      Instruction instruction = instructions[i];
      write(
          instruction.step.run(read(instruction.reads, slots), buffers), instruction.writes, slots);
    }
    if (!hasFinished) {
      hasFinished = true;
    }
    return read(resultReads, slots);
  }

  private static Dense[] read(Reads reads, Dense[] slots) {
    Dense[] values = new Dense[reads.slots.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = slots[reads.slots[i]];
      if (!reads.isLast[i]) {
        Buffers.retain(values[i]);
      }
    }
    return values;
  }

  private static void write(Dense[] values, int[] positions, Dense[] slots) {
    for (int i = 0; i < positions.length; i++) {
      if (positions[i] == NOWHERE) {
        Buffers.release(values[i]);
      } else {
        slots[positions[i]] = values[i];
      }
    }
  }

  List<Value> inputs() {
    return inputs;
  }

  List<Task> tasks() {
    return tasks;
  }

  List<Value> results() {
    return results;
  }

  @Override
  public String toString() {
    return PlanText.of(this);
  }
}
