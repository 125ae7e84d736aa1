package dev.balboa.internal.trace;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import java.util.List;

/** One step of a graph. It refers to earlier ones by position, so no walk of a graph recurses. */
public sealed interface Node {
  /** Returns the results of earlier nodes that this one reads. */
  default List<Value> inputs() {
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
   * A value that is fed.
   *
   * @param name its placeholder's name
   * @param spec what may be fed
   */
  record Input(String name, Spec spec) implements Node {}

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
   */
  record Call(Op op, List<Value> inputs, List<Spec> results) implements Node {}

  /**
   * A value that can be fetched.
   *
   * @param name its name
   * @param value the value
   * @param spec what is known of it
   */
  record Output(String name, Value value, Spec spec) implements Node {
    @Override
    public List<Value> inputs() {
      return List.of(value);
    }
  }
}
