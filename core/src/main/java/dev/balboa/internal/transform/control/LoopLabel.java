package dev.balboa.internal.transform.control;

import dev.balboa.internal.transform.context.WhileRegion;
import dev.balboa.internal.transform.trace.Tracing;
import org.jspecify.annotations.Nullable;

/**
 * The identity of a loop, which survives when a transform rewrites the loop. It links a gradient
 * loop to its forward loop.
 */
public final class LoopLabel {
  private final String op;
  private final String name;
  private final boolean backPropagate;
  private final @Nullable LoopLabel forward;

  /**
   * The context in which the loop was last traced. The context of its gradient loop refers to it.
   */
  private volatile @Nullable WhileRegion traced;

  LoopLabel(String op, String name, boolean backPropagate, @Nullable LoopLabel forward) {
    this.op = op;
    this.name = name;
    this.backPropagate = backPropagate;
    this.forward = forward;
  }

  /** Returns the user's op. */
  public String op() {
    return op;
  }

  /** Returns the name that its context asks for. */
  public String name() {
    return name;
  }

  /** Returns whether gradients flow through it. */
  public boolean backPropagate() {
    return backPropagate;
  }

  /** Returns the label of the loop whose gradient this one computes, if any. */
  public @Nullable LoopLabel forward() {
    return forward;
  }

  LoopLabel gradient() {
    return new LoopLabel(op, name + "_grad", true, this);
  }

  WhileRegion newContext(Tracing tracing) {
    WhileRegion context =
        new WhileRegion(
            tracing.contextName(name),
            tracing.region(),
            backPropagate,
            forward == null ? null : forward.traced);
    traced = context;
    return context;
  }
}
