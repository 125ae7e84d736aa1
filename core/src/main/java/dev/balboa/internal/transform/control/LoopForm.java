package dev.balboa.internal.transform.control;

import java.util.List;

/**
 * All of a {@link LoopOp} but its step.
 *
 * @param label its names
 * @param kind what ends it
 * @param carries its state
 * @param outputs what each step gives besides the state
 */
public record LoopForm(LoopLabel label, Kind kind, List<Carry> carries, List<Output> outputs) {
  /** How a loop runs. */
  public enum Kind {
    /** While the first tensor of its state is true, up to the limit. */
    CONDITIONAL,
    /** At the positions from 0 up to the limit. */
    FORWARD,
    /** At the same positions, from the last to the first. */
    BACKWARD
  }

  /**
   * A result of each step, which is stacked.
   *
   * @param subject what a message calls it
   * @param like the step's input whose first shape it has, or -1. With no iteration to tell, that
   *     gives the sizes which a trace did not know.
   */
  public record Output(String subject, int like) {}

  /** Returns whether the state's first tensor says when to stop. */
  public boolean isConditional() {
    return kind == Kind.CONDITIONAL;
  }

  LoopForm with(List<Carry> state, List<Output> stacked) {
    return new LoopForm(label, kind, state, stacked);
  }
}
