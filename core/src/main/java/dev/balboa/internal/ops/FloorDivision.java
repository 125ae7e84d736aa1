package dev.balboa.internal.ops;

import dev.balboa.DType;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;

/**
 * Floor division and its remainder, as NumPy has them. An integer divided by zero gives 0. Floats
 * go through the exact remainder, so {@code 1 // 0.1} is 9, where TensorFlow's own op gives 10.
 */
final class FloorDivision {
  private FloorDivision() {}

  static Expr quotient(Expr a, Expr b) {
    return switch (a.lane()) {
      case FLOAT, DOUBLE -> floatQuotient(a, b);
      case UNSIGNED_LONG -> a.callOnLongs((x, y) -> y == 0 ? 0 : Long.divideUnsigned(x, y), b);
      default -> a.callOnLongs((x, y) -> y == 0 ? 0 : Math.floorDiv(x, y), b);
    };
  }

  static Expr remainder(Expr a, Expr b) {
    return switch (a.lane()) {
      case FLOAT, DOUBLE -> floatRemainder(a, b);
      case UNSIGNED_LONG -> a.callOnLongs((x, y) -> y == 0 ? 0 : Long.remainderUnsigned(x, y), b);
      default -> a.callOnLongs((x, y) -> y == 0 ? 0 : Math.floorMod(x, y), b);
    };
  }

  static Expr truncatedRemainder(Expr a, Expr b) {
    return switch (a.lane()) {
      case FLOAT, DOUBLE -> a.call((x, y) -> x % y, b);
      case UNSIGNED_LONG -> remainder(a, b);
      default -> a.callOnLongs((x, y) -> y == 0 ? 0 : x % y, b);
    };
  }

  static Port writeTruncatedRemainder(GraphWriter graph, Port a, Port b) {
    String op = a.dtype() == DType.UINT64 ? "FloorMod" : "Mod";
    return a.dtype().isFloating()
        ? graph.op(op, a, b)
        : writeForIntegers(graph, op, a, b, graph.like(a, 0));
  }

  static Port writeQuotient(GraphWriter graph, Port a, Port b) {
    if (!a.dtype().isFloating()) {
      return writeForIntegers(graph, "FloorDiv", a, b, graph.op("Neg", graph.widenSigned(a)));
    }
    Port zero = graph.like(a, 0);
    Port rest = graph.op("Mod", a, b);
    Port truncated = graph.op("Rint", graph.op("RealDiv", graph.op("Sub", a, rest), b));
    Port signsDiffer =
        graph.test("Less", graph.op("Mul", graph.op("Sign", rest), graph.op("Sign", b)), zero);
    Port floored = graph.op("Sub", truncated, graph.cast(signsDiffer, a.dtype()));
    Port plain = graph.op("RealDiv", a, b);
    return graph.select(
        graph.test("Equal", b, zero), plain, BitOps.writeCopySign(graph, floored, plain));
  }

  static Port writeRemainder(GraphWriter graph, Port a, Port b) {
    return a.dtype().isFloating()
        ? BitOps.writeCopySign(graph, graph.op("FloorMod", a, b), b)
        : writeForIntegers(graph, "FloorMod", a, b, graph.like(a, 0));
  }

  /** TensorFlow fails on a divisor of 0, and on the least integer divided by -1. */
  private static Port writeForIntegers(
      GraphWriter graph, String op, Port a, Port b, Port byMinusOne) {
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

  private static Expr floatQuotient(Expr a, Expr b) {
    Expr rest = truncatedRemainder(a, b);
    Expr truncated = a.sub(rest).div(b);
    Expr floored = Functions.rint(overshoots(rest, b).select(truncated.sub(1), truncated));
    Expr plain = a.div(b);
    return b.eq(0).select(plain, floored.eq(0).select(Functions.copySign(floored, plain), floored));
  }

  private static Expr floatRemainder(Expr a, Expr b) {
    Expr rest = truncatedRemainder(a, b);
    return Functions.copySign(overshoots(rest, b).select(rest.add(b), rest), b);
  }

  /** Returns whether truncation went past the floor. */
  private static Expr overshoots(Expr rest, Expr divisor) {
    return rest.ne(0).and(rest.lt(0).xor(divisor.lt(0)));
  }
}
