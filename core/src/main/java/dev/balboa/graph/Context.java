package dev.balboa.graph;

import dev.balboa.Tensor;
import dev.balboa.internal.transform.context.Region;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A part of a graph with rules of its own: a branch of a {@code cond}, a loop, or calls that
 * TensorFlow is asked to compile.
 *
 * <p>While tracing, {@link #current} is the context that owns the nodes being made, and that
 * captures what they read from outside. {@link Graph#contexts} gives the contexts of a finished
 * graph, with the pivots and guards of its dataflow form. Running a graph never looks at one.
 *
 * {@snippet :
 * cond(x.sum().gt(0), () -> {
 *   Context branch = Context.current().orElseThrow();
 *   branch.name();   // "cond/then"
 *   return branch.add(x).neg();
 * }, () -> x);
 * }
 */
public sealed interface Context permits CondContext, WhileContext, XlaContext {
  /** Returns the innermost context that this thread is tracing in. */
  static Optional<Context> current() {
    return Region.current();
  }

  /** Returns its name, which no other context of the graph has. */
  String name();

  /** Returns the context that was current when this one was made. */
  Optional<Context> outerContext();

  /** Returns the contexts whose outer context this is, in the order in which they were made. */
  List<Context> innerContexts();

  /** Returns the names of all the tensors that it has seen, its own and those from outside. */
  Set<String> values();

  /** Returns the name of each tensor from outside, with that of its stand-in here. */
  Map<String, String> externalValues();

  /**
   * Returns the node of the dataflow form that is live exactly when this context runs. There is
   * none while tracing, and none for an XLA context.
   */
  Optional<String> controlPivot();

  /**
   * Makes this context current, until {@link #exit}. It may be entered again meanwhile. From inside
   * a loop, entering an outer context moves calls on outer tensors out of the loop.
   *
   * @throws IllegalStateException unless this thread is tracing it
   */
  void enter();

  /**
   * Makes the context current that was so before {@link #enter}.
   *
   * @throws IllegalStateException if this is not the current one
   */
  void exit();

  /** Adds some traced tensors to the outer context's {@link #values}. */
  void exitResult(List<Tensor> results);

  /**
   * Returns the tensor that stands for another in this context: itself, if it was made here. One
   * from outside is first added to the outer contexts, and has only one stand-in. Every call in a
   * context does this for its operands.
   *
   * @throws IllegalStateException unless this thread is tracing it
   */
  Tensor add(Tensor value);

  /**
   * Adds the nodes that some code makes to this context, by entering it meanwhile.
   *
   * @throws IllegalStateException unless this thread is tracing it
   */
  <T extends @Nullable Object> T add(Supplier<T> code);

  /** Returns whether gradients flow through the nearest loop; false outside every loop. */
  boolean backPropagate();

  /** Returns the pairing of the nearest loop, if that computes another's gradient. */
  Optional<GradientLoopState> gradientLoopState();

  /** Returns the nearest branch, starting with this context and going outward. */
  Optional<CondContext> condContext();

  /** Returns the nearest loop, starting with this context and going outward. */
  Optional<WhileContext> whileLoopContext();

  /** Returns the nearest XLA context, starting with this one and going outward. */
  Optional<XlaContext> xlaContext();
}
