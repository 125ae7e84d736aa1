package dev.balboa.onnx.ops;

import dev.balboa.Tensor;
import java.util.List;
import java.util.function.Function;

/** What the nodes of one op compute. */
@FunctionalInterface
public interface Operator {
  /** Returns a node's outputs. It may leave out the last ones if the node does not name them. */
  List<Tensor> apply(Call call);

  /** An operator whose inputs broadcast, and which treats all axes alike. */
  @FunctionalInterface
  interface ElementWise extends Operator {}

  /** Returns an operator with one output. */
  static Operator single(Function<Call, Tensor> function) {
    return call -> List.of(function.apply(call));
  }
}
