package dev.balboa.internal.transform.trace;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.state.VariableCell;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One step of a graph. It refers to earlier ones by position, so no walk of a graph recurses. */
public sealed interface Node {
  /** Returns the results of earlier nodes that this one reads. */
  default List<Value> inputs() {
    return List.of();
  }

  /** Returns the positions of earlier nodes that must have run, though it does not read them. */
  default List<Integer> after() {
    return List.of();
  }

  /**
   * One result of a node.
   *
   * @param node the node's position in its graph
   * @param index which of its results
   */
  record Value(int node, int index) {}

  /**
   * A value that is fed, or passed to a body.
   *
   * @param name its placeholder's name
   * @param spec what may be fed
   * @param knownEntries what is known of its elements, if it holds sizes
   */
  record Input(String name, Spec spec, @Nullable Dense knownEntries) implements Node {}

  /**
   * A tensor from outside the function: a constant, or, if an enclosing transform follows it, a
   * hidden input through which that transform sees the graph's calls.
   *
   * @param tensor the tensor
   */
  record Capture(Tensor tensor) implements Node {}

  /**
   * A call of an op.
   *
   * @param op the op
   * @param inputs its operands
   * @param results what is known of its results
   * @param place where it was made
   */
  record Call(Op op, List<Value> inputs, List<Spec> results, Place place) implements Node {}

  /**
   * The value that a variable has when a run begins. Reads after an assignment take the assigned
   * value itself, so there is one such node for a variable.
   *
   * @param cell the variable
   */
  record Read(VariableCell cell) implements Node {}

  /**
   * Stores a value in a variable.
   *
   * @param cell the variable
   * @param value the value
   * @param after the variable's read and its earlier assignment
   */
  record Assign(VariableCell cell, Value value, List<Integer> after) implements Node {
    @Override
    public List<Value> inputs() {
      return List.of(value);
    }
  }

  /**
   * A value that can be fetched.
   *
   * @param name its name; see {@link GraphNames}
   * @param value the value
   * @param spec what is known of it
   * @param after the assignments that a fetch makes
   * @param isResult whether the function returned it, or only named it or filed it in a collection
   */
  record Output(String name, Value value, Spec spec, List<Integer> after, boolean isResult)
      implements Node {
    @Override
    public List<Value> inputs() {
      return List.of(value);
    }
  }

  /**
   * Assignments that can be run by name.
   *
   * @param name its name; see {@link GraphNames}
   * @param after the assignments
   */
  record Target(String name, List<Integer> after) implements Node {}
}
