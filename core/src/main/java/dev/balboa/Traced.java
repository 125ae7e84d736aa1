package dev.balboa;

import dev.balboa.graph.Graph;
import dev.balboa.internal.transform.trace.TracedFunction;
import java.util.List;
import java.util.function.Function;

/**
 * A function recorded by {@link Balboa#trace}. Threads may share it, and it can be called inside
 * {@code grad} or another trace.
 *
 * @param <I> the input tree
 * @param <O> the output tree
 */
public sealed interface Traced<I, O> extends Function<I, O> permits TracedFunction {
  /**
   * Runs the graph.
   *
   * @throws IllegalArgumentException if the structure, a type or a known size is not what was
   *     traced
   */
  @Override
  O apply(I input);

  /** Returns the graph. */
  Graph graph();

  /**
   * Returns the inputs' names in the order of their tree, as TensorFlow has them: {@code "x:0"}.
   */
  List<String> inputNames();

  /**
   * Returns the outputs' names in the order of their tree. Each is its path joined with {@code /};
   * a bare tensor is {@code "output:0"}, and a name that an input has gets {@code _out}. A
   * character that TensorFlow does not accept becomes {@code _}.
   */
  List<String> outputNames();
}
