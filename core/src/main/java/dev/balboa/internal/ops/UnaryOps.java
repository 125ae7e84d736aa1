package dev.balboa.internal.ops;

import static dev.balboa.Balboa.sub;
import static dev.balboa.internal.ops.ChainRule.over;
import static dev.balboa.internal.ops.ChainRule.times;
import static dev.balboa.internal.ops.Typing.ANY;
import static dev.balboa.internal.ops.Typing.FLOATING;
import static dev.balboa.internal.ops.Typing.LOGICAL;
import static dev.balboa.internal.ops.Typing.NUMERIC;
import static dev.balboa.internal.ops.Typing.TEST;

import dev.balboa.DType;
import dev.balboa.internal.ops.Unary.Export;
import dev.balboa.internal.ops.Unary.Gradient;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;

/** The element-wise ops of one tensor: name, typing, formula, gradient and TensorFlow form. */
public final class UnaryOps {
  /** The negation. */
  public static final Unary NEG =
      new Unary(
          "neg",
          NUMERIC,
          Expr::neg,
          (g, _, _) -> g.neg(),
          (graph, x) -> graph.op("Neg", graph.widenSigned(x)));

  /** The magnitude. */
  public static final Unary ABS =
      new Unary(
          "abs",
          ANY,
          Expr::abs,
          (g, x, _) -> times(g, x.sign()),
          (graph, x) -> x.dtype().isUnsigned() ? x : graph.op("Abs", x));

  /** The sign. */
  public static final Unary SIGN =
      new Unary(
          "sign",
          NUMERIC,
          x -> x.gt(0).select(x.like(1), x.lt(0).select(x.like(-1), x.abs())),
          Gradient.NONE,
          (graph, x) -> x.dtype().isUnsigned() ? graph.cast(x, DType.BOOL) : graph.op("Sign", x));

  /** The square root. */
  public static final Unary SQRT =
      new Unary("sqrt", FLOATING, Expr::sqrt, (g, _, y) -> over(g, y.add(y)), Export.as("Sqrt"));

  /** The exponential. */
  public static final Unary EXP =
      new Unary("exp", FLOATING, Functions::exp, (g, _, y) -> times(g, y), Export.as("Exp"));

  /** The natural logarithm. */
  public static final Unary LOG =
      new Unary("log", FLOATING, Functions::log, (g, x, _) -> over(g, x), Export.as("Log"));

  /** The hyperbolic tangent. */
  public static final Unary TANH =
      new Unary(
          "tanh",
          FLOATING,
          Functions::tanh,
          (g, _, y) -> times(g, sub(1, y.mul(y))),
          Export.as("Tanh"));

  /** The logistic function. */
  public static final Unary SIGMOID =
      new Unary(
          "sigmoid",
          FLOATING,
          Functions::sigmoid,
          (g, _, y) -> times(g, y.mul(sub(1, y))),
          Export.as("Sigmoid"));

  /** The positive part. */
  public static final Unary RELU =
      new Unary(
          "relu",
          NUMERIC,
          x -> x.le(x.like(0)).select(x.like(0), x),
          (g, _, y) -> BinaryOps.WHERE_POSITIVE.apply(g, y),
          (graph, x) -> x.dtype().isUnsigned() ? x : graph.op("Relu", x));

  /** Whether an element is NaN. */
  public static final Unary IS_NAN =
      new Unary(
          "isNan", TEST, Expr::isNan, Gradient.NONE, (graph, x) -> graph.test("NotEqual", x, x));

  /** Whether an element is infinite. */
  public static final Unary IS_INF =
      new Unary(
          "isInf",
          TEST,
          x -> x.lane().isFloating() ? x.abs().eq(Double.POSITIVE_INFINITY) : x.ne(x),
          Gradient.NONE,
          (graph, x) ->
              x.dtype().isFloating() ? graph.test("IsInf", x) : graph.test("NotEqual", x, x));

  /** Whether an element is neither infinite nor NaN. */
  public static final Unary IS_FINITE =
      new Unary(
          "isFinite",
          TEST,
          x -> x.lane().isFloating() ? x.abs().lt(Double.POSITIVE_INFINITY) : x.eq(x),
          Gradient.NONE,
          (graph, x) ->
              x.dtype().isFloating() ? graph.test("IsFinite", x) : graph.test("Equal", x, x));

  /** The opposite truth value. */
  public static final Unary LOGICAL_NOT =
      new Unary(
          "logicalNot",
          LOGICAL,
          Expr::not,
          Gradient.NONE,
          (graph, x) -> graph.logical("LogicalNot", x));

  private UnaryOps() {}
}
