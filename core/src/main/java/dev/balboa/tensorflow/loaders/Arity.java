package dev.balboa.tensorflow.loaders;

import dev.balboa.Tensor;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.Function;

/** Counts a node's inputs. */
final class Arity {
  private Arity() {}

  /** Returns an operation with one output, for a node that must have so many inputs. */
  static Operation taking(NodeView node, int count, Function<List<Tensor>, Tensor> function) {
    return takingAll(node, count, Operation.single(function));
  }

  /** Returns an operation, for a node that must have so many inputs. */
  static Operation takingAll(NodeView node, int count, Operation operation) {
    if (node.inputCount() != count) {
      throw new IllegalArgumentException(
          "it has %s inputs, but takes %s.".formatted(node.inputCount(), count));
    }
    return operation;
  }
}
