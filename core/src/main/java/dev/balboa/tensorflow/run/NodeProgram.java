package dev.balboa.tensorflow.run;

import dev.balboa.tensorflow.builtins.Run;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What some fetches need of a graph, or a call of a function, in order. Threads may share it. */
final class NodeProgram {
  private final List<ProgramStep> steps;
  private final int slotCount;
  private final int[] results;

  /** The inputs have the first slots. */
  NodeProgram(List<ProgramStep> steps, int slotCount, int[] results) {
    this.steps = steps;
    this.slotCount = slotCount;
    this.results = results;
  }

  /** Returns the results, with null for a dead one. */
  @Nullable Object[] run(Object[] inputs, Run run) {
    @Nullable Object[] slots = new Object[slotCount];
    System.arraycopy(inputs, 0, slots, 0, inputs.length);
    new Execution(slots, run).run(steps);
    @Nullable Object[] values = new Object[results.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = slots[results[i]];
    }
    return values;
  }
}
