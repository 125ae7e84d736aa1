package dev.balboa.stats;

import static dev.balboa.Balboa.betaInc;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.List;

/** The beta distribution. */
final class BetaFamily implements Family {
  /**
   * Where the density is higher, rounding {@code 1 - x} would cost more digits than subtracting
   * from 1 does.
   */
  private static final double LOG_STEEP = Math.log(100);

  @Override
  public String name() {
    return "beta";
  }

  @Override
  public Tensor logDensity(Tensor x, List<Tensor> shapes) {
    return where(
        x.lt(0).logicalOr(x.gt(1)),
        Double.NEGATIVE_INFINITY,
        logDensity(shapes.get(0), shapes.get(1), x.log(), x.neg().log1p()));
  }

  private static Tensor logDensity(Tensor a, Tensor b, Tensor logX, Tensor logRest) {
    return Family.timesLog(a.sub(1), logX)
        .add(Family.timesLog(b.sub(1), logRest))
        .add(a.add(b).lgamma().sub(a.lgamma()).sub(b.lgamma()));
  }

  @Override
  public Tensor lowerTail(Tensor x, List<Tensor> shapes) {
    return betaInc(shapes.get(0), shapes.get(1), x.clip(0, 1));
  }

  @Override
  public Tensor upperTail(Tensor x, List<Tensor> shapes) {
    return below(shapes.get(1), shapes.get(0), sub(1, x.clip(0, 1)), x.clip(0, 1));
  }

  /**
   * Returns the lower tail at x, given {@code 1 - x} too, which has the more digits if x is near 1.
   */
  static Tensor below(Tensor a, Tensor b, Tensor x, Tensor rest) {
    Tensor isSteep = x.gt(0.5).logicalAnd(logDensity(a, b, x.log(), rest.log()).gt(LOG_STEEP));
    Tensor tail = betaInc(where(isSteep, b, a), where(isSteep, a, b), where(isSteep, rest, x));
    return where(isSteep, sub(1, tail), tail);
  }

  /**
   * The upper tail at some log-odds is the lower tail of the mirrored distribution at their
   * negative.
   */
  @Override
  public Tensor quantile(Tensor share, Tensor isUpper, List<Tensor> shapes) {
    Tensor a = where(isUpper, shapes.get(1), shapes.get(0));
    Tensor b = where(isUpper, shapes.get(0), shapes.get(1));
    TailSearch inLogOdds =
        new TailSearch(
            u -> below(a, b, u.sigmoid(), u.neg().sigmoid()),
            u -> {
              Tensor logX = u.neg().logAddExp(0).neg();
              Tensor logRest = u.logAddExp(0).neg();
              return logDensity(a, b, logX, logRest).add(logX).add(logRest);
            },
            tensor(false));
    Tensor found = inLogOdds.find(share, a.div(b).log());
    return where(isUpper, found.neg(), found).sigmoid();
  }

  @Override
  public Tensor draw(Rng random, List<Tensor> shapes, Shape shape) {
    return random.beta(shapes.get(0), shapes.get(1));
  }
}
