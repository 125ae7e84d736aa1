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
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.formula.ErrorFunction;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import dev.balboa.kernels.formula.GammaFunction;
import dev.balboa.kernels.formula.Hyperbolic;
import dev.balboa.kernels.formula.Logarithms;
import dev.balboa.kernels.formula.Powers;
import dev.balboa.kernels.formula.ScalarMath;
import dev.balboa.kernels.formula.Trigonometry;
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
      floating("cbrt", Powers::cbrt, (g, _, y) -> over(g, y.square().mul(3)));

  /** The exponential, less 1. */
  public static final Unary EXPM1 =
      floating("expm1", Functions::expm1, (g, x, _) -> times(g, x.exp()));

  /** The logarithm of 1 more than the element. */
  public static final Unary LOG1P =
      floating("log1p", Logarithms::log1p, (g, x, _) -> over(g, x.add(1)));

  /** The logarithm to base 2. */
  public static final Unary LOG2 = logarithm("log2", Logarithms::log2, 2);

  /** The logarithm to base 10. */
  public static final Unary LOG10 = logarithm("log10", Logarithms::log10, 10);

  /** The sine. */
  public static final Unary SIN =
      floating("sin", Trigonometry::sin, (g, x, _) -> times(g, x.cos()));

  /** The cosine. */
  public static final Unary COS =
      floating("cos", Trigonometry::cos, (g, x, _) -> times(g, x.sin()).neg());

  /** The tangent. */
  public static final Unary TAN =
      floating("tan", Trigonometry::tan, (g, _, y) -> times(g, y.square().add(1)));

  /** The inverse sine. */
  public static final Unary ASIN =
      floating("asin", Trigonometry::asin, (g, x, _) -> over(g, oneLessSquare(x).sqrt()));

  /** The inverse cosine. */
  public static final Unary ACOS =
      floating("acos", Trigonometry::acos, (g, x, _) -> over(g, oneLessSquare(x).sqrt()).neg());

  /** The inverse tangent. */
  public static final Unary ATAN =
      floating("atan", Trigonometry::atan, (g, x, _) -> over(g, x.square().add(1)));

  /** The hyperbolic sine. */
  public static final Unary SINH =
      floating("sinh", Hyperbolic::sinh, (g, x, _) -> times(g, x.cosh()));

  /** The hyperbolic cosine. */
  public static final Unary COSH =
      floating("cosh", Hyperbolic::cosh, (g, x, _) -> times(g, x.sinh()));

  /** The inverse hyperbolic sine. */
  public static final Unary ASINH =
      floating("asinh", Hyperbolic::asinh, (g, _, y) -> over(g, y.cosh()));

  /** The inverse hyperbolic cosine. */
  public static final Unary ACOSH =
      floating("acosh", Hyperbolic::acosh, (g, _, y) -> over(g, y.sinh()));

  /** The inverse hyperbolic tangent. */
  public static final Unary ATANH =
      floating("atanh", Hyperbolic::atanh, (g, x, _) -> over(g, oneLessSquare(x)));

  /** The error function. */
  public static final Unary ERF =
      floating("erf", ErrorFunction::erf, (g, x, _) -> times(g, erfSlope(x)));

  /** The complementary error function. */
  public static final Unary ERFC =
      floating("erfc", ErrorFunction::erfc, (g, x, _) -> times(g, erfSlope(x)).neg());

  /** The inverse error function. */
  public static final Unary ERFINV =
      floating("erfinv", ErrorFunction::erfinv, (g, _, y) -> over(g, erfSlope(y)));

  /** The logarithm of the gamma function's magnitude. */
  public static final Unary LGAMMA =
      floating("lgamma", GammaFunction::lgamma, (g, x, _) -> times(g, x.digamma()));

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
          Trigonometry::atan2,
          (g, a, b, _) -> times(g, overSquaredLength(b, a)),
          (g, a, b, _) -> times(g, overSquaredLength(a, b)).neg());

  /** The length of a right triangle's long side. At the origin its gradient is 0. */
  public static final Binary HYPOT =
      new Binary(
          "hypot",
          FLOATING,
          Powers::hypot,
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
                      Logarithms.log1p(
                          Functions.exp(a.eq(b).select(a.like(0), a.sub(b).abs().neg())))),
          (g, a, b, _) -> times(g, shareOfSum(a, b)),
          (g, a, b, _) -> times(g, shareOfSum(b, a)));

  private static final Fused CUBE = new Fused("pow", x -> x[0].square().mul(x[0]));

  private MathOps() {}

  /** Raises to an integer. */
  public static Tensor pow(Tensor base, long exponent) {
    return isProduct(base, (double) exponent) && base.dtype() != DType.BOOL
        ? byProducts(base, exponent == 2)
        : POW.apply(base, exponent);
  }

  /** Raises to a number. */
  public static Tensor pow(Tensor base, double exponent) {
    if (exponent == 0.5 && Types.isInexact(Dispatch.usable("pow", base).dtype())) {
      return base.sqrt(); // As in NumPy and PyTorch, although it differs at -0 and -inf.
    }
    return isProduct(base, exponent) && base.dtype().isFloating()
        ? byProducts(base, exponent == 2)
        : POW.apply(base, exponent);
  }

  /** Squares and cubes are common, and far quicker as products. A 16-bit cube would round twice. */
  private static boolean isProduct(Tensor base, double exponent) {
    return exponent == 2 || (exponent == 3 && Types.working(base.dtype()) == base.dtype());
  }

  private static Tensor byProducts(Tensor base, boolean isSquare) {
    return isSquare ? base.square() : CUBE.apply(base);
  }

  private static Unary floating(String name, UnaryOperator<Expr> formula, Gradient gradient) {
    return new Unary(name, FLOATING, formula, gradient);
  }

  private static Unary logarithm(String name, UnaryOperator<Expr> formula, double base) {
    return floating(name, formula, (g, x, _) -> over(g, x.mul(Math.log(base))));
  }

  /** Integers are whole already, and keep their type. */
  private static Unary rounding(String name, UnaryOperator<Expr> formula) {
    return new Unary(name, ANY, x -> x.lane().isFloating() ? formula.apply(x) : x, Gradient.NONE);
  }

  private static Expr power(Expr a, Expr b) {
    return switch (a.lane()) {
      case FLOAT, DOUBLE -> Powers.pow(a, b);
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
