package dev.balboa.onnx.ops;

import dev.balboa.onnx.nodes.OnnxNode;
import dev.balboa.onnx.wire.OnnxTypes;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the operator of a node. To add one, add a {@code case} to its family's {@code find}. */
public final class Operators {
  /** The op that stands for two products around a softmax. */
  public static final String SPELT_ATTENTION = "MatMul, Softmax and MatMul";

  private static final List<Function<String, @Nullable Operator>> FAMILIES =
      List.of(
          ElementWiseOps::find,
          ShapeOps::find,
          SliceOps::find,
          GatherOps::find,
          ReductionOps::find,
          ProductOps::find,
          NormOps::find,
          ConvolutionOps::find,
          PoolOps::find,
          QuantisedOps::find,
          AttentionOps::find,
          ResizeOps::find,
          GridOps::find,
          RegionOps::find,
          RecurrentOps::find,
          SelectionOps::find,
          LossOps::find,
          SignalOps::find);

  private Operators() {}

  /** Returns a node's operator, or throws if it has none. */
  public static Operator find(OnnxNode node) {
    for (String attribute : List.of("to", "dtype", "output_dtype", "output_datatype")) {
      if (node.attributes().get(attribute) instanceof Long type && type != 0) {
        var _ = OnnxTypes.of(type);
      }
    }
    if (isRandom(node.op())) {
      return new RandomOps(node);
    }
    for (Function<String, @Nullable Operator> family : FAMILIES) {
      Operator operator = family.apply(node.op());
      if (operator != null) {
        return operator;
      }
    }
    throw new IllegalArgumentException("the op is not supported.");
  }

  /** Returns whether an op may give other values on each run. */
  public static boolean isRandom(String op) {
    return RandomOps.OPS.contains(op);
  }
}
