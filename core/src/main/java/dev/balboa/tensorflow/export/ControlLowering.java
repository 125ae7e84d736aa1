package dev.balboa.tensorflow.export;

import dev.balboa.internal.transform.context.Region;
import dev.balboa.internal.transform.control.LoopLabel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of TensorFlow's two forms of control flow. */
interface ControlLowering {
  /** Writes the nodes of a branch, a loop's predicate or its step, and returns its results. */
  @FunctionalInterface
  interface Stage {
    List<Port> write(Site site, List<Port> inputs);
  }

  /** Writes a choice between two stages that take the operands. */
  List<Port> cond(Site site, Port predicate, List<Port> operands, Stage whenTrue, Stage whenFalse);

  /**
   * Writes a loop, and returns its last state. Both stages take the state and then the invariants,
   * of which the first is the limit. The state's ports have the shapes that always hold.
   */
  List<Port> loop(
      Site site,
      LoopLabel label,
      List<Port> state,
      List<Port> invariants,
      Stage predicate,
      Stage step);

  /** Returns the context for the nodes of an XLA scope, if this form has contexts. */
  @Nullable Region xlaContext(String name, @Nullable Region outer);
}
