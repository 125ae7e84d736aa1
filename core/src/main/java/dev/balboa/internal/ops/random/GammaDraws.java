package dev.balboa.internal.ops.random;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.ops.elementwise.SpecialOps;
import java.util.List;

/**
 * The gradient of a gamma draw by its shape parameter: the draw moves so as to keep its quantile.
 */
public final class GammaDraws {
  /** Below the exponential of this, the lower tail is {@code x^a / gamma(a + 1)}. */
  private static final double LOG_TINY = -40;

  private GammaDraws() {}

  /** Returns the logarithms of some draws, with a gradient by their float64 parameters. */
  public static Tensor withGradient(Tensor shapes, Tensor logDraws) {
    return Balboa.customGradient(
            (List<Tensor> both) -> both.getLast(),
            (both, logs, g) ->
                List.of(ChainRule.times(g, slope(both.getFirst(), logs)), Balboa.zerosLike(g)))
        .apply(List.of(shapes, logDraws));
  }

  private static Tensor slope(Tensor a, Tensor log) {
    Tensor kept = log.maximum(LOG_TINY);
    Tensor density = a.mul(kept).sub(kept.exp()).sub(a.lgamma()).exp();
    return Balboa.where(
        log.lt(LOG_TINY),
        a.add(1).digamma().sub(log).div(a),
        SpecialOps.gammaIncByShape(a, kept.exp()).div(density).neg());
  }
}
