package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.DType;

/** Shifts and sign bits in TensorFlow's ops, whose own shifts clamp a count that is too large. */
final class BitNodes {
  private BitNodes() {}

  static Port leftShift(GraphWriter graph, Port a, Port b) {
    Port shifted = graph.op("LeftShift", a, b);
    return isConstantCount(b)
        ? shifted
        : graph.select(isCount(graph, b), shifted, graph.like(a, 0));
  }

  static Port rightShift(GraphWriter graph, Port a, Port b) {
    if (isConstantCount(b)) {
      return graph.op("RightShift", a, b);
    }
    Port negative = graph.cast(graph.test("Less", a, graph.like(a, 0)), DType.INT64);
    Port sign = graph.cast(graph.op("Neg", negative), a.dtype());
    return graph.select(isCount(graph, b), graph.op("RightShift", a, b), sign);
  }

  static Port copySign(GraphWriter graph, Port a, Port b) {
    Port magnitude = graph.op("Abs", a);
    return graph.select(signBit(graph, b), graph.op("Neg", magnitude), magnitude);
  }

  static Port signBit(GraphWriter graph, Port x) {
    Port signed = x.dtype().isFloating() ? bitsOf(graph, x) : x;
    return graph.test("Less", signed, graph.like(signed, 0));
  }

  private static Port isCount(GraphWriter graph, Port count) {
    return graph.logical(
        "LogicalAnd",
        graph.test("GreaterEqual", count, graph.like(count, 0)),
        graph.test("Less", count, graph.like(count, count.dtype().byteSize() * Byte.SIZE)));
  }

  private static boolean isConstantCount(Port count) {
    return count.isConstant(
        n -> n.ge(0).logicalAnd(n.lt((long) Byte.SIZE * count.dtype().byteSize())));
  }

  private static Port bitsOf(GraphWriter graph, Port x) {
    DType type = x.dtype() == FLOAT32 ? INT32 : INT64;
    return graph.typed("Bitcast", x).attr("type", type).output(type);
  }
}
