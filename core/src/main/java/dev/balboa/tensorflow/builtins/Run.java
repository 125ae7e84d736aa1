package dev.balboa.tensorflow.builtins;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.transform.trace.Recorder;
import dev.balboa.tensorflow.nodes.Vertex;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the nodes of one run of a graph share. It belongs to one thread. */
public final class Run {
  /** How deep calls and loops may nest. Each level takes a few frames of the thread's stack. */
  private static final int MOST_DEPTH = 200;

  /** What kind of tensors a run has. */
  public enum Mode {
    /** All have values. */
    EAGER,
    /** Some may belong to a user's transform, so branches and loops on them are recorded. */
    TRANSFORMED,
    /** The graph is compiling itself, and gives that up at a predicate without a value. */
    COMPILING
  }

  private final Mode mode;
  private final StringPool strings;
  private long steps;
  private int depth;
  private @Nullable RuntimeException blamed;

  /** How many recorded branches and loops are open. */
  int recordings;

  /** A true scalar that can be had only if the traced assertions hold, or null if there is none. */
  @Nullable Tensor asserted;

  /** Starts a run. */
  public Run(Mode mode, StringPool strings) {
    this.mode = mode;
    this.strings = strings;
  }

  /** Returns the numbering of its strings. */
  public StringPool strings() {
    return strings;
  }

  /** Notes that a node runs. */
  public void countStep() {
    steps++;
  }

  /** Returns how many nodes have run. */
  public long steps() {
    return steps;
  }

  /** Notes that a call or a loop starts. */
  public void enter(Object subject) {
    checkDepth(++depth, subject);
  }

  /** Notes that it has ended. */
  public void leave() {
    depth--;
  }

  /** Refuses a call or a loop that lies too deep. */
  public static void checkDepth(int depth, Object subject) {
    if (depth > MOST_DEPTH) {
      throw new IllegalArgumentException(
          "%s lies inside %s calls and loops, which is the limit.".formatted(subject, MOST_DEPTH));
    }
  }

  /** Returns a failure that names the innermost node that it passed through. */
  @SuppressWarnings("ReferenceEquality")
  public RuntimeException blame(Vertex node, RuntimeException failure) {
    RuntimeException named = failure == blamed ? failure : node.view().blame(failure);
    blamed = named;
    return named;
  }

  /** Returns a run's results, made to depend on its traced assertions so that none is dropped. */
  public List<Tensor> checked(List<Tensor> results) {
    Tensor holds = asserted;
    if (holds == null) {
      return results;
    }
    if (results.isEmpty()) {
      throw new IllegalStateException(
          "an Assert on a traced tensor needs a fetch to depend on it.");
    }
    return results.stream()
        .map(result -> RuntimeCheck.that("Assert", holds, "an assertion failed", result))
        .toList();
  }

  /** Makes the results depend on a condition that has no value yet, or lies in a recorded body. */
  void require(String op, Tensor condition, String complaint) {
    Recorder recorder = Recorder.current();
    Tensor holds = recorder == null ? condition : recorder.lift(condition);
    asserted = RuntimeCheck.that(op, holds, complaint, assertedOrTrue());
  }

  Tensor assertedOrTrue() {
    return asserted == null ? Balboa.tensor(true) : asserted;
  }

  /** Refuses to record a branch or a loop, unless a user's transform asks for it. */
  void checkMayRecord() {
    if (mode != Mode.TRANSFORMED) {
      throw new IllegalStateException("its predicate depends on the feeds.");
    }
  }

  /** Refuses to change, inside a recorded branch or loop, an array or a stack from outside it. */
  void checkMayChange(int madeAt) {
    if (recordings != madeAt) {
      throw new IllegalStateException(
          "it lies in a branch or a loop whose predicate has no value here, so it cannot be recorded. Run the graph outside jit, trace and vmap.");
    }
  }
}
