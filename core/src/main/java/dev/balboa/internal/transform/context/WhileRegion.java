package dev.balboa.internal.transform.context;

import dev.balboa.graph.GradientLoopState;
import dev.balboa.graph.WhileContext;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A loop. */
public final class WhileRegion extends Region implements WhileContext {
  /** TensorFlow's default. */
  public static final int PARALLEL_ITERATIONS = 10;

  /**
   * The tensors that make a loop in the dataflow form.
   *
   * @param condition the LoopCond
   * @param predicatePivot the first Merge
   * @param bodyPivot the body's first Identity
   * @param enters the state's Enters
   * @param exits the state's Exits
   * @param limit the most iterations, or empty if there is no limit
   * @param parallelIterations how many may run at once
   */
  public record Frame(
      String condition,
      String predicatePivot,
      String bodyPivot,
      List<String> enters,
      List<String> exits,
      String limit,
      int parallelIterations) {}

  private final boolean backPropagate;
  private final @Nullable WhileRegion forward;
  private @Nullable Frame frame;
  private boolean swapsMemory;

  /**
   * Makes a context with no values.
   *
   * @param forward the loop whose gradient this one computes, if any
   */
  public WhileRegion(
      String name, @Nullable Region outer, boolean backPropagate, @Nullable WhileRegion forward) {
    super(name, outer);
    this.backPropagate = backPropagate;
    this.forward = forward;
  }

  /** Returns its tensors in the dataflow form. */
  public Optional<Frame> frame() {
    return Optional.ofNullable(frame);
  }

  /** Sets its tensors in the dataflow form. */
  public void setFrame(Frame tensors) {
    frame = tensors;
  }

  /** Returns whether a file let TensorFlow move saved values off a GPU. It is only passed on. */
  public boolean swapsMemory() {
    return swapsMemory;
  }

  /** Sets {@link #swapsMemory}. */
  public void setSwapsMemory(boolean swaps) {
    swapsMemory = swaps;
  }

  @Override
  public boolean backPropagate() {
    return backPropagate;
  }

  @Override
  public Optional<GradientLoopState> gradientLoopState() {
    return Optional.ofNullable(forward).map(loop -> new GradientLoopState(loop, this));
  }

  @Override
  public int parallelIterations() {
    return frame == null ? PARALLEL_ITERATIONS : frame.parallelIterations();
  }

  @Override
  public Optional<String> loopCondition() {
    return frame().map(Frame::condition);
  }

  @Override
  public List<String> loopEnters() {
    return frame == null ? List.of() : frame.enters();
  }

  @Override
  public List<String> loopExits() {
    return frame == null ? List.of() : frame.exits();
  }
}
