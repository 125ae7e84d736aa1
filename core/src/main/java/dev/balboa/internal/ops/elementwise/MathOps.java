package dev.balboa.internal.ops.elementwise;

import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.elementwise.ChainRule.over;
import static dev.balboa.internal.ops.elementwise.ChainRule.product;
import static dev.balboa.internal.ops.elementwise.ChainRule.times;
import static dev.balboa.internal.ops.elementwise.Typing.ANY;
import static dev.balboa.internal.ops.elementwise.Typing.FLOATING;
import static dev.balboa.internal.ops.elementwise.Typing.NUMERIC;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Unary.Gradient;
import dev.balboa.kernels.formula.ErrorFunction;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import dev.balboa.kernels.formula.ScalarMath;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;

/** Powers, logarithms, trigonometry, rounding and the special functions. */
public final class MathOps {
  private static final double TWO_OVER_ROOT_PI = 2 / Math.sqrt(Math.PI);

  /** The square. */
  public static final Unary SQUARE =
      new Unary("square", NUMERIC, x -> x.mul(x), (g, x, _) -> times(g, x.add(x)));

  /** One over the element. */
  public static final Unary RECIPROCAL =
      floating("reciprocal", x -> x.like(1).div(x), (g, _, y) -> times(g, y.square()).neg());

  /** The cube root. */
  public static final Unary CBRT =
      scalar("cbrt", Math::cbrt, (g, _, y) -> over(g, y.square().mul(3)));

  /** The exponential, less 1. */
  public static final Unary EXPM1 =
      floating("expm1", Functions::expm1, (g, x, _) -> times(g, x.exp()));

  /** The logarithm of 1 more than the element. */
  public static final Unary LOG1P =
      floating("log1p", Functions::log1p, (g, x, _) -> over(g, x.add(1)));

  /** The logarithm to base 2. */
  public static final Unary LOG2 = logarithm("log2", ScalarMath::log2, 2);

  /** The logarithm to base 10. */
  public static final Unary LOG10 = logarithm("log10", Math::log10, 10);

  /** The sine. */
  public static final Unary SIN = scalar("sin", Math::sin, (g, x, _) -> times(g, x.cos()));

  /** The cosine. */
  public static final Unary COS = scalar("cos", Math::cos, (g, x, _) -> times(g, x.sin()).neg());

  /** The tangent. */
  public static final Unary TAN =
      scalar("tan", Math::tan, (g, _, y) -> times(g, y.square().add(1)));

  /** The inverse sine. */
  public static final Unary ASIN =
      scalar("asin", Math::asin, (g, x, _) -> over(g, oneLessSquare(x).sqrt()));

  /** The inverse cosine. */
  public static final Unary ACOS =
      scalar("acos", Math::acos, (g, x, _) -> over(g, oneLessSquare(x).sqrt()).neg());

  /** The inverse tangent. */
  public static final Unary ATAN =
      scalar("atan", Math::atan, (g, x, _) -> over(g, x.square().add(1)));

  /** The hyperbolic sine. */
  public static final Unary SINH = scalar("sinh", Math::sinh, (g, x, _) -> times(g, x.cosh()));

  /** The hyperbolic cosine. */
  public static final Unary COSH = scalar("cosh", Math::cosh, (g, x, _) -> times(g, x.sinh()));

  /** The inverse hyperbolic sine. */
  public static final Unary ASINH =
      scalar("asinh", ScalarMath::asinh, (g, _, y) -> over(g, y.cosh()));

  /** The inverse hyperbolic cosine. */
  public static final Unary ACOSH =
      scalar("acosh", ScalarMath::acosh, (g, _, y) -> over(g, y.sinh()));

  /** The inverse hyperbolic tangent. */
  public static final Unary ATANH =
      scalar("atanh", ScalarMath::atanh, (g, x, _) -> over(g, oneLessSquare(x)));

  /** The error function. */
  public static final Unary ERF =
      floating("erf", ErrorFunction::erf, (g, x, _) -> times(g, erfSlope(x)));

  /** The complementary error function. */
  public static final Unary ERFC =
      floating("erfc", ErrorFunction::erfc, (g, x, _) -> times(g, erfSlope(x)).neg());

  /** The inverse error function. */
  public static final Unary ERFINV =
      new Unary(
          "erfinv",
          FLOATING,
          x -> x.call(ErrorFunction::inverse),
          (g, _, y) -> over(g, erfSlope(y)));

  /** The logarithm of the gamma function's magnitude. */
  public static final Unary LGAMMA =
      scalar("lgamma", ScalarMath::lgamma, (g, x, _) -> times(g, x.digamma()));

  /** The derivative of lgamma. */
  public static final Unary DIGAMMA =
      new Unary(
          "digamma",
          FLOATING,
          x -> x.call(ScalarMath::digamma),
          (g, x, _) -> times(g, MathOps.POLYGAMMA.apply(1, x)));

  /** A derivative of digamma, whose order is the first operand. */
  public static final Binary POLYGAMMA =
      new Binary(
          "polygamma",
          FLOATING,
          (order, x) -> order.call(ScalarMath::polygamma, x),
          Binary.Gradient.NONE,
          (g, order, x, _) -> times(g, MathOps.POLYGAMMA.apply(order.add(1), x)));

  /** Rounds down. */
  public static final Unary FLOOR = rounding("floor", Functions::floor);

  /** Rounds up. */
  public static final Unary CEIL = rounding("ceil", x -> Functions.floor(x.neg()).neg());

  /** Rounds to the nearest, and a tie to even. */
  public static final Unary ROUND = rounding("round", Functions::rint);

  /** Rounds towards zero. */
  public static final Unary TRUNC =
      rounding("trunc", x -> Functions.copySign(Functions.floor(x.abs()), x));

  /** The power. Where a factor of a gradient is 0, the other is kept finite. */
  public static final Binary POW =
      new Binary(
          "pow",
          NUMERIC,
          MathOps::power,
          (g, a, b, _) ->
              times(product(g, b), where(a.eq(0).logicalAnd(b.eq(0)), 1, a).pow(b.sub(1))),
          (g, a, _, y) -> times(product(g, y), where(a.eq(0), 1, a).log()));

  /** The angle of the point whose ordinate is the first operand. */
  public static final Binary ATAN2 =
      new Binary(
          "atan2",
          FLOATING,
          (a, b) -> a.call(Math::atan2, b),
          (g, a, b, _) -> times(g, overSquaredLength(b, a)),
          (g, a, b, _) -> times(g, overSquaredLength(a, b)).neg());

  /** The length of a right triangle's long side. At the origin its gradient is 0. */
  public static final Binary HYPOT =
      new Binary(
          "hypot",
          FLOATING,
          (a, b) -> a.call(Math::hypot, b),
          (g, a, _, y) -> times(g, a.div(where(y.eq(0), 1, y))),
          (g, _, b, y) -> times(g, b.div(where(y.eq(0), 1, y))));

  /** The logarithm of the sum of two exponentials. */
  public static final Binary LOG_ADD_EXP =
      new Binary(
          "logAddExp",
          FLOATING,
          (a, b) ->
              a.max(b)
                  .add(
                      Functions.log1p(
                          Functions.exp(a.eq(b).select(a.like(0), a.sub(b).abs().neg())))),
          (g, a, b, _) -> times(g, shareOfSum(a, b)),
          (g, a, b, _) -> times(g, shareOfSum(b, a)));

  private MathOps() {}

  /** Raises to a number. A square is common, and far quicker as a product. */
  public static Tensor pow(Tensor base, long exponent) {
    return exponent == 2 && base.dtype() != DType.BOOL ? base.square() : POW.apply(base, exponent);
  }

  private static Unary floating(String name, UnaryOperator<Expr> formula, Gradient gradient) {
    return new Unary(name, FLOATING, formula, gradient);
  }

  /** Defines an op that has no vector formula, and calls a Java function for each element. */
  private static Unary scalar(String name, DoubleUnaryOperator function, Gradient gradient) {
    return floating(name, x -> x.call(function), gradient);
  }

  private static Unary logarithm(String name, DoubleUnaryOperator function, double base) {
    return scalar(name, function, (g, x, _) -> over(g, x.mul(Math.log(base))));
  }

  /** Integers are whole already, and keep their type. */
  private static Unary rounding(String name, UnaryOperator<Expr> formula) {
    return new Unary(name, ANY, x -> x.lane().isFloating() ? formula.apply(x) : x, Gradient.NONE);
  }

  private static Expr power(Expr a, Expr b) {
    return switch (a.lane()) {
      case FLOAT, DOUBLE -> a.call(ScalarMath::pow, b);
      case UNSIGNED_LONG -> a.callOnLongs(ScalarMath::wrappingPow, b);
      default -> a.callOnLongs(MathOps::signedPower, b);
    };
  }

  private static long signedPower(long base, long exponent) {
    if (exponent < 0) {
      throw new IllegalArgumentException(
          "pow: an integer cannot be raised to the negative power "
              + exponent
              + ". Cast it to a float type.");
    }
    return ScalarMath.wrappingPow(base, exponent);
  }

  /** As a product, which keeps its digits near 1. */
  private static Tensor oneLessSquare(Tensor x) {
    return sub(1, x).mul(x.add(1));
  }

  private static Tensor erfSlope(Tensor x) {
    return x.square().neg().exp().mul(TWO_OVER_ROOT_PI);
  }

  private static Tensor overSquaredLength(Tensor side, Tensor other) {
    Tensor length = side.hypot(other);
    return side.div(length).div(length);
  }

  /** Two equal infinities share evenly, though their difference is NaN. */
  private static Tensor shareOfSum(Tensor a, Tensor b) {
    return where(a.eq(b).logicalAnd(a.isInf()), 0, a.sub(b)).sigmoid();
  }
}
