package dev.balboa.internal.ops;

import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.ChainRule.over;
import static dev.balboa.internal.ops.ChainRule.product;
import static dev.balboa.internal.ops.ChainRule.times;
import static dev.balboa.internal.ops.Typing.ANY;
import static dev.balboa.internal.ops.Typing.FLOATING;
import static dev.balboa.internal.ops.Typing.NUMERIC;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.Binary.Export;
import dev.balboa.internal.ops.Binary.Gradient;
import dev.balboa.kernels.formula.Expr;

/** The arithmetic of two tensors: name, typing, formula, both gradients and TensorFlow form. */
public final class BinaryOps {
  /** The sum. */
  public static final Binary ADD =
      new Binary("add", ANY, Expr::add, (g, _, _, _) -> g, (g, _, _, _) -> g, wrapping("AddV2"))
          .cancelling();

  /** The difference. */
  public static final Binary SUB =
      new Binary(
              "sub",
              NUMERIC,
              Expr::sub,
              (g, _, _, _) -> g,
              (g, _, _, _) -> g.neg(),
              wrapping("Sub"))
          .cancelling();

  /** The product. */
  public static final Binary MUL =
      new Binary(
          "mul",
          ANY,
          Expr::mul,
          (g, _, b, _) -> product(g, b),
          (g, a, _, _) -> product(g, a),
          wrapping("Mul"));

  /** The true quotient. */
  public static final Binary DIV =
      new Binary(
          "div",
          FLOATING,
          Expr::div,
          (g, _, b, _) -> over(g, b),
          (g, _, b, y) -> times(g, y.div(b)).neg(),
          Export.as("RealDiv"));

  /** The quotient, rounded down. */
  public static final Binary FLOOR_DIVIDE =
      new Binary(
              "floorDivide",
              NUMERIC,
              FloorDivision::quotient,
              Gradient.NONE,
              Gradient.NONE,
              FloorDivision::writeQuotient)
          .cancelling();

  /** What the floor quotient leaves, which has the divisor's sign. */
  public static final Binary REMAINDER =
      new Binary(
              "remainder",
              NUMERIC,
              FloorDivision::remainder,
              (g, _, _, _) -> g,
              (g, a, b, _) -> times(g, a.floorDivide(b)).neg(),
              FloorDivision::writeRemainder)
          .cancelling();

  /** What the quotient leaves when it is rounded towards zero, which has the dividend's sign. */
  public static final Binary FMOD =
      new Binary(
              "fmod",
              NUMERIC,
              FloorDivision::truncatedRemainder,
              (g, _, _, _) -> g,
              (g, a, b, y) -> times(g, a.sub(y).div(b).round()).neg(),
              FloorDivision::writeTruncatedRemainder)
          .cancelling();

  /** The larger of two. */
  public static final Binary MAXIMUM =
      new Binary(
          "maximum",
          ANY,
          Expr::max,
          (g, a, b, _) -> shareOfLarger(g, a, b),
          (g, a, b, _) -> shareOfLarger(g, b, a),
          Export.as("Maximum"));

  /** The smaller of two. */
  public static final Binary MINIMUM =
      new Binary(
          "minimum",
          ANY,
          Expr::min,
          (g, a, b, _) -> shareOfLarger(g, b, a),
          (g, a, b, _) -> shareOfLarger(g, a, b),
          Export.as("Minimum"));

  /** The first operand where the second is positive, else 0: the gradient of relu in one pass. */
  static final Binary WHERE_POSITIVE =
      new Binary(
          "reluGradient",
          FLOATING,
          (a, b) -> b.gt(0).select(a, a.like(0)),
          (g, _, b, _) -> BinaryOps.WHERE_POSITIVE.apply(g, b),
          Gradient.NONE,
          (graph, a, b) -> {
            var zero = graph.like(b, 0);
            return graph.select(graph.test("Greater", b, zero), a, zero);
          });

  private BinaryOps() {}

  /** For an op whose bits are the same whether or not its operands have a sign. */
  private static Export wrapping(String op) {
    return (graph, a, b) -> graph.op(op, graph.widenSigned(a), graph.widenSigned(b));
  }

  /** A tie gives half to each side, so that {@code x.maximum(x)} has the gradient of x. */
  private static Tensor shareOfLarger(Tensor upstream, Tensor a, Tensor b) {
    return where(a.eq(b), upstream.mul(0.5), where(a.lt(b), 0, upstream));
  }
}
