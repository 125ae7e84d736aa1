package dev.balboa.internal.ops.elementwise;

import static dev.balboa.internal.ops.elementwise.Typing.FLOATING;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Binary.Gradient;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scalars;

/**
 * The products of gradient rules, in which a gradient of 0 stays 0 even beside a slope that is
 * infinite or NaN. So a value that the result does not use passes no NaN back.
 *
 * <p>A {@code where} on the gradient would do that too, but its own derivative at 0 would be wrong,
 * and {@code jvp} differentiates every rule at just that point.
 */
public final class ChainRule {
  /** A gradient times a slope. */
  public static final Binary TIMES =
      new Binary(
          "timesSlope",
          FLOATING,
          (g, slope) -> g.eq(0).select(g, g.mul(slope)),
          (g, _, slope, _) -> times(g, slope),
          (g, first, _, _) -> product(g, first));

  /** A gradient over the inverse of a slope. */
  public static final Binary OVER =
      new Binary(
          "overSlope",
          FLOATING,
          (g, divisor) -> g.eq(0).select(g, g.div(divisor)),
          (g, _, divisor, _) -> over(g, divisor),
          (g, _, divisor, y) -> product(g, over(y, divisor)).neg());

  /** A product that is 0 wherever either factor is. */
  public static final Binary PRODUCT =
      new Binary(
          "mulGradient",
          FLOATING,
          (a, b) -> a.eq(0).or(b.eq(0)).select(a.like(0), a.mul(b)),
          (g, _, b, _) -> product(g, b),
          (g, a, _, _) -> product(g, a));

  /** A gradient, or 0 wherever the second operand is 0. */
  public static final Binary IF_USED =
      new Binary(
          "ifUsed",
          FLOATING,
          (gradient, use) -> use.eq(0).select(use, gradient),
          (g, _, _, _) -> g,
          Gradient.NONE);

  private ChainRule() {}

  /** Returns a gradient times a slope. */
  public static Tensor times(Tensor gradient, Tensor slope) {
    return isOrdinary(slope) ? gradient.mul(slope) : TIMES.apply(gradient, slope);
  }

  /** Returns a gradient over the inverse of a slope. */
  public static Tensor over(Tensor gradient, Tensor divisor) {
    return isOrdinary(divisor) ? gradient.div(divisor) : OVER.apply(gradient, divisor);
  }

  /**
   * Returns a gradient times a factor. A factor of 0, such as a mask's, leaves the other one
   * unused, and so cancels an infinite gradient too.
   */
  public static Tensor product(Tensor gradient, Tensor factor) {
    return isOrdinary(factor) ? gradient.mul(factor) : PRODUCT.apply(gradient, factor);
  }

  /**
   * Returns what a rule has made of some upstream gradients, with zeros wherever those were all 0.
   * It is for rules that are too involved to be written with the products above.
   *
   * @param isUsed marks where some upstream gradient is not 0, and broadcasts to the gradient
   */
  public static Tensor ifUsed(Tensor gradient, Tensor isUsed) {
    return IF_USED.apply(gradient, isUsed.cast(gradient.dtype()));
  }

  /** Most constants are such, and an export then has the plain op. */
  private static boolean isOrdinary(Tensor x) {
    if (!(x instanceof Dense known) || x.rank() != 0) {
      return false;
    }
    double value = Scalars.toDouble(x.dtype(), known.claim("grad").bitsAt(0));
    return value != 0 && Double.isFinite(value);
  }
}
