package dev.balboa.internal.ops.elementwise;

import static dev.balboa.Balboa.sub;
import static dev.balboa.internal.ops.elementwise.ChainRule.over;
import static dev.balboa.internal.ops.elementwise.ChainRule.times;
import static dev.balboa.internal.ops.elementwise.Typing.ANY;
import static dev.balboa.internal.ops.elementwise.Typing.FLOATING;
import static dev.balboa.internal.ops.elementwise.Typing.LOGICAL;
import static dev.balboa.internal.ops.elementwise.Typing.NUMERIC;
import static dev.balboa.internal.ops.elementwise.Typing.TEST;

import dev.balboa.internal.ops.elementwise.Unary.Gradient;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import dev.balboa.kernels.formula.Logarithms;

/** The element-wise ops of one tensor: name, typing, formula and gradient. */
public final class UnaryOps {
  /** The negation. */
  public static final Unary NEG = new Unary("neg", NUMERIC, Expr::neg, (g, _, _) -> g.neg());

  /** The magnitude. */
  public static final Unary ABS = new Unary("abs", ANY, Expr::abs, (g, x, _) -> times(g, x.sign()));

  /** The sign. */
  public static final Unary SIGN =
      new Unary(
          "sign",
          NUMERIC,
          x -> x.gt(0).select(x.like(1), x.lt(0).select(x.like(-1), x.abs())),
          Gradient.NONE);

  /** The square root. */
  public static final Unary SQRT =
      new Unary("sqrt", FLOATING, Expr::sqrt, (g, _, y) -> over(g, y.add(y)));

  /** The exponential. */
  public static final Unary EXP =
      new Unary("exp", FLOATING, Functions::exp, (g, _, y) -> times(g, y));

  /** The natural logarithm. */
  public static final Unary LOG =
      new Unary("log", FLOATING, Logarithms::log, (g, x, _) -> over(g, x));

  /** The hyperbolic tangent. */
  public static final Unary TANH =
      new Unary("tanh", FLOATING, Functions::tanh, (g, _, y) -> times(g, sub(1, y.mul(y))));

  /** The logistic function. */
  public static final Unary SIGMOID =
      new Unary("sigmoid", FLOATING, Functions::sigmoid, (g, _, y) -> times(g, y.mul(sub(1, y))));

  /** The positive part. */
  public static final Unary RELU =
      new Unary(
          "relu",
          NUMERIC,
          x -> x.le(x.like(0)).select(x.like(0), x),
          (g, _, y) -> BinaryOps.WHERE_POSITIVE.apply(g, y));

  /** Whether an element is NaN. */
  public static final Unary IS_NAN = new Unary("isNan", TEST, Expr::isNan, Gradient.NONE);

  /** Whether an element is infinite. */
  public static final Unary IS_INF =
      new Unary(
          "isInf",
          TEST,
          x -> x.lane().isFloating() ? x.abs().eq(Double.POSITIVE_INFINITY) : x.ne(x),
          Gradient.NONE);

  /** Whether an element is neither infinite nor NaN. */
  public static final Unary IS_FINITE =
      new Unary(
          "isFinite",
          TEST,
          x -> x.lane().isFloating() ? x.abs().lt(Double.POSITIVE_INFINITY) : x.eq(x),
          Gradient.NONE);

  /** The opposite truth value. */
  public static final Unary LOGICAL_NOT =
      new Unary("logicalNot", LOGICAL, Expr::not, Gradient.NONE);

  private UnaryOps() {}
}
