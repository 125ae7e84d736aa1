package dev.balboa.internal.ops;

import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.Typing.BITS;
import static dev.balboa.internal.ops.Typing.FLOATING;
import static dev.balboa.internal.ops.Typing.INTEGER;
import static dev.balboa.internal.ops.Typing.TEST;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.ops.Binary.Export;
import dev.balboa.internal.ops.Binary.Gradient;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import java.util.function.BinaryOperator;

/** The ops on the bits of integers, and on the sign bit of floats. */
public final class BitOps {
  /** And. */
  public static final Binary AND = bitwise("bitwiseAnd", BITS, Expr::and, Export.as("BitwiseAnd"));

  /** Or. */
  public static final Binary OR = bitwise("bitwiseOr", BITS, Expr::or, Export.as("BitwiseOr"));

  /** Exclusive or. */
  public static final Binary XOR = bitwise("bitwiseXor", BITS, Expr::xor, Export.as("BitwiseXor"));

  /** The complement. */
  static final Unary INVERT =
      new Unary(
          "bitwiseInvert", INTEGER, Expr::not, Unary.Gradient.NONE, Unary.Export.as("Invert"));

  /** A shift to the left. A count that is negative or past the width shifts every bit out. */
  public static final Binary LEFT_SHIFT =
      bitwise(
          "bitwiseLeftShift",
          INTEGER,
          (a, b) -> isCount(b).select(a.shiftLeft(b), a.like(0)),
          (graph, a, b) ->
              graph.select(writeIsCount(graph, b), graph.op("LeftShift", a, b), graph.like(a, 0)));

  /** A shift to the right, which keeps the sign. */
  public static final Binary RIGHT_SHIFT =
      bitwise(
          "bitwiseRightShift",
          INTEGER,
          (a, b) -> isCount(b).select(a.shiftRight(b), a.lt(0).select(a.like(-1), a.like(0))),
          (graph, a, b) -> {
            Port negative = graph.cast(graph.test("Less", a, graph.like(a, 0)), DType.INT64);
            Port sign = graph.cast(graph.op("Neg", negative), a.dtype());
            return graph.select(writeIsCount(graph, b), graph.op("RightShift", a, b), sign);
          });

  /** Whether the sign bit is set, as it is for -0. */
  public static final Unary SIGN_BIT =
      new Unary(
          "signBit",
          TEST,
          x -> (x.lane().isFloating() ? x.bits() : x).lt(0),
          Unary.Gradient.NONE,
          BitOps::writeSignBit);

  /** The first operand's magnitude with the second's sign. */
  public static final Binary COPY_SIGN =
      new Binary(
          "copySign",
          FLOATING,
          Functions::copySign,
          (g, a, b, _) -> where(a.signBit().eq(b.signBit()), g, g.neg()),
          Gradient.NONE,
          BitOps::writeCopySign);

  private BitOps() {}

  /** Flips every bit; of a bool, its one. */
  public static Tensor invert(Tensor x) {
    return x.dtype() == DType.BOOL ? x.logicalNot() : INVERT.apply(x);
  }

  private static Binary bitwise(
      String name, Typing typing, BinaryOperator<Expr> formula, Export export) {
    return new Binary(name, typing, formula, Gradient.NONE, Gradient.NONE, export);
  }

  private static Expr isCount(Expr count) {
    return count.ge(count.like(0)).and(count.lt(count.lane().size() * Byte.SIZE));
  }

  private static Port writeIsCount(GraphWriter graph, Port count) {
    return graph.logical(
        "LogicalAnd",
        graph.test("GreaterEqual", count, graph.like(count, 0)),
        graph.test("Less", count, graph.like(count, count.dtype().byteSize() * Byte.SIZE)));
  }

  static Port writeCopySign(GraphWriter graph, Port a, Port b) {
    Port magnitude = graph.op("Abs", a);
    return graph.select(writeSignBit(graph, b), graph.op("Neg", magnitude), magnitude);
  }

  private static Port writeSignBit(GraphWriter graph, Port x) {
    Port signed = x.dtype().isFloating() ? graph.bitsOf(x) : x;
    return graph.test("Less", signed, graph.like(signed, 0));
  }
}
