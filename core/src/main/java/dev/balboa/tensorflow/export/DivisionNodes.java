package dev.balboa.tensorflow.export;

import dev.balboa.DType;

/** Floor division and remainders as NumPy has them, in TensorFlow's ops. */
final class DivisionNodes {
  private DivisionNodes() {}

  static Port quotient(GraphWriter graph, Port a, Port b) {
    if (!a.dtype().isFloating()) {
      return forIntegers(graph, "FloorDiv", a, b, graph.op("Neg", graph.widenSigned(a)));
    }
    Port zero = graph.like(a, 0);
    Port rest = graph.op("Mod", a, b);
    Port truncated = graph.op("Rint", graph.op("RealDiv", graph.op("Sub", a, rest), b));
    Port signsDiffer =
        graph.test("Less", graph.op("Mul", graph.op("Sign", rest), graph.op("Sign", b)), zero);
    Port floored = graph.op("Sub", truncated, graph.cast(signsDiffer, a.dtype()));
    Port plain = graph.op("RealDiv", a, b);
    return graph.select(
        graph.test("Equal", b, zero), plain, BitNodes.copySign(graph, floored, plain));
  }

  static Port remainder(GraphWriter graph, Port a, Port b) {
    return a.dtype().isFloating()
        ? BitNodes.copySign(graph, graph.op("FloorMod", a, b), b)
        : forIntegers(graph, "FloorMod", a, b, graph.like(a, 0));
  }

  static Port truncatedRemainder(GraphWriter graph, Port a, Port b) {
    String op = a.dtype() == DType.UINT64 ? "FloorMod" : "Mod";
    return a.dtype().isFloating()
        ? graph.op(op, a, b)
        : forIntegers(graph, op, a, b, graph.like(a, 0));
  }

  /** TensorFlow fails on a divisor of 0, and on the least integer divided by -1. */
  private static Port forIntegers(GraphWriter graph, String op, Port a, Port b, Port byMinusOne) {
    Port zero = graph.like(a, 0);
    Port isZero = graph.test("Equal", b, zero);
    if (a.dtype() == DType.UINT64) {
      return graph.select(isZero, zero, graph.op(op, a, graph.select(isZero, graph.like(a, 1), b)));
    }
    Port isMinusOne = graph.test("Equal", b, graph.like(a, -1));
    Port special = graph.logical("LogicalOr", isZero, isMinusOne);
    Port regular = graph.op(op, a, graph.select(special, graph.like(a, 1), b));
    return graph.select(isZero, zero, graph.select(isMinusOne, byMinusOne, regular));
  }
}
