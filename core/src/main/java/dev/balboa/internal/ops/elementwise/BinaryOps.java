package dev.balboa.internal.ops.elementwise;

import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.elementwise.ChainRule.over;
import static dev.balboa.internal.ops.elementwise.ChainRule.product;
import static dev.balboa.internal.ops.elementwise.ChainRule.times;
import static dev.balboa.internal.ops.elementwise.Typing.ANY;
import static dev.balboa.internal.ops.elementwise.Typing.FLOATING;
import static dev.balboa.internal.ops.elementwise.Typing.NUMERIC;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.ArithmeticKernels;
import dev.balboa.internal.ops.elementwise.Binary.Gradient;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.FloorDivision;

/** The arithmetic of two tensors: name, typing, formula and both gradients. */
public final class BinaryOps {
  /** The sum. */
  public static final Binary ADD =
      new Binary("add", ANY, ArithmeticKernels.ADD, (g, _, _, _) -> g, (g, _, _, _) -> g)
          .cancelling();

  /** The difference. */
  public static final Binary SUB =
      new Binary("sub", NUMERIC, Expr::sub, (g, _, _, _) -> g, (g, _, _, _) -> g.neg())
          .cancelling();

  /** The product. */
  public static final Binary MUL =
      new Binary(
          "mul",
          ANY,
          ArithmeticKernels.MUL,
          (g, _, b, _) -> product(g, b),
          (g, a, _, _) -> product(g, a));

  /** The true quotient. */
  public static final Binary DIV =
      new Binary(
          "div",
          FLOATING,
          Expr::div,
          (g, _, b, _) -> over(g, b),
          (g, _, b, y) -> times(g, y.div(b)).neg());

  /** The quotient, rounded down. */
  public static final Binary FLOOR_DIVIDE =
      new Binary("floorDivide", NUMERIC, FloorDivision::quotient, Gradient.NONE, Gradient.NONE)
          .cancelling();

  /** What the floor quotient leaves, which has the divisor's sign. */
  public static final Binary REMAINDER =
      new Binary(
              "remainder",
              NUMERIC,
              FloorDivision::remainder,
              (g, _, _, _) -> g,
              (g, a, b, _) -> times(g, a.floorDivide(b)).neg())
          .cancelling();

  /** What the quotient leaves when it is rounded towards zero, which has the dividend's sign. */
  public static final Binary FMOD =
      new Binary(
              "fmod",
              NUMERIC,
              FloorDivision::truncatedRemainder,
              (g, _, _, _) -> g,
              (g, a, b, y) -> times(g, a.sub(y).div(b).round()).neg())
          .cancelling();

  /** The larger of two. */
  public static final Binary MAXIMUM =
      new Binary(
          "maximum",
          ANY,
          Expr::max,
          (g, a, b, _) -> shareOfLarger(g, a, b),
          (g, a, b, _) -> shareOfLarger(g, b, a));

  /** The smaller of two. */
  public static final Binary MINIMUM =
      new Binary(
          "minimum",
          ANY,
          Expr::min,
          (g, a, b, _) -> shareOfLarger(g, b, a),
          (g, a, b, _) -> shareOfLarger(g, a, b));

  /** The first operand where the second is positive, else 0: the gradient of relu in one pass. */
  public static final Binary WHERE_POSITIVE =
      new Binary(
          "reluGradient",
          FLOATING,
          (a, b) -> b.gt(0).select(a, a.like(0)),
          (g, _, b, _) -> BinaryOps.WHERE_POSITIVE.apply(g, b),
          Gradient.NONE);

  private BinaryOps() {}

  /** A tie gives half to each side, so that {@code x.maximum(x)} has the gradient of x. */
  private static Tensor shareOfLarger(Tensor upstream, Tensor a, Tensor b) {
    return where(a.eq(b), upstream.mul(0.5), where(a.lt(b), 0, upstream));
  }
}
