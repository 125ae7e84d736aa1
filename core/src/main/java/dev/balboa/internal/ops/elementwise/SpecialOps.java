package dev.balboa.internal.ops.elementwise;

import static dev.balboa.internal.ops.elementwise.ChainRule.times;
import static dev.balboa.internal.ops.elementwise.Typing.FLOATING;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.ParameterDerivative.Of;
import dev.balboa.kernels.formula.IncompleteIntegrals;
import dev.balboa.kernels.formula.ScalarMath;

/** The special functions that have a parameter, which is their first operand. */
public final class SpecialOps {
  /** Hurwitz's zeta function. */
  public static final Binary ZETA =
      new Binary(
          "zeta",
          FLOATING,
          (s, q) -> s.call(ScalarMath::hurwitzZeta, q),
          (g, s, q, _) -> times(g, Of.ZETA.by(0, s, q)),
          (g, s, q, _) -> times(g, zetaSlope(s, q)));

  /** The regularised lower incomplete gamma function. */
  public static final Binary GAMMA_INC =
      new Binary(
          "gammaInc",
          FLOATING,
          (a, x) -> a.call(IncompleteIntegrals::lowerGamma, x),
          (g, a, x, _) -> times(g, Of.GAMMA_INC.by(0, a, x)),
          (g, a, x, _) -> times(g, gammaDensity(a, x)));

  /** The regularised upper incomplete gamma function. */
  public static final Binary GAMMA_INC_C =
      new Binary(
          "gammaIncC",
          FLOATING,
          (a, x) -> a.call(IncompleteIntegrals::upperGamma, x),
          (g, a, x, _) -> times(g, Of.GAMMA_INC.by(0, a, x)).neg(),
          (g, a, x, _) -> times(g, gammaDensity(a, x)).neg());

  private SpecialOps() {}

  /** Returns a derivative of digamma, or for order 0 digamma itself. */
  public static Tensor polygamma(int order, Tensor x) {
    if (order < 0) {
      throw new IllegalArgumentException(
          "polygamma: the order must not be negative, but is " + order + ".");
    }
    return order == 0 ? x.digamma() : MathOps.POLYGAMMA.apply(order, x);
  }

  /** Returns the derivative of {@code gammaInc} by its parameter, given floats of one type. */
  public static Tensor gammaIncByShape(Tensor a, Tensor x) {
    return Of.GAMMA_INC.by(0, a, x);
  }

  /** Returns {@code factor * log(x)}, which is 0 at an x of 0 if the factor is. */
  static Tensor timesLog(Tensor factor, Tensor x) {
    return factor.mul(Balboa.where(factor.eq(0).logicalAnd(x.eq(0)), 1, x).log());
  }

  static Tensor zetaSlope(Tensor s, Tensor q) {
    return s.mul(ZETA.apply(s.add(1), q)).neg();
  }

  static Tensor gammaDensity(Tensor a, Tensor x) {
    return timesLog(a.sub(1), x).sub(x).sub(a.lgamma()).exp();
  }
}
