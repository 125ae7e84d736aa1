package dev.balboa.tensorflow.nodes;

import dev.balboa.Tensor;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What a node on tensors computes. Users know it as {@code OpLoader.Operation}. */
@FunctionalInterface
public interface Operation {
  /** Returns the node's outputs in order, given its inputs in order. */
  List<Tensor> apply(List<Tensor> inputs);

  /** Returns an operation with one output. */
  static Operation single(Function<List<Tensor>, Tensor> function) {
    return inputs -> List.of(function.apply(inputs));
  }

  /** Returns an operation with one input and one output. */
  static Operation unary(UnaryOperator<Tensor> function) {
    return inputs -> List.of(function.apply(exactly(1, inputs).getFirst()));
  }

  /** Returns an operation with two inputs and one output. */
  static Operation binary(BinaryOperator<Tensor> function) {
    return inputs -> List.of(function.apply(exactly(2, inputs).getFirst(), inputs.getLast()));
  }

  private static List<Tensor> exactly(int count, List<Tensor> inputs) {
    if (inputs.size() != count) {
      throw new IllegalArgumentException(
          "it has %s inputs, but takes %s.".formatted(inputs.size(), count));
    }
    return inputs;
  }
}
