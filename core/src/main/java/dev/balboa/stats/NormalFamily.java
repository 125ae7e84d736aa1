package dev.balboa.stats;

import static dev.balboa.Balboa.polyval;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.List;

/** The normal distribution. */
final class NormalFamily implements Family {
  private static final double LOG_ROOT_TWO_PI = 0.5 * Math.log(2 * Math.PI);

  /** Each doubles the three digits of the first guess. */
  private static final int NEWTON_STEPS = 3;

  @Override
  public String name() {
    return "norm";
  }

  @Override
  public Tensor logDensity(Tensor x, List<Tensor> shapes) {
    return x.square().mul(-0.5).sub(LOG_ROOT_TWO_PI);
  }

  @Override
  public Tensor lowerTail(Tensor x, List<Tensor> shapes) {
    return upperTail(x.neg(), shapes);
  }

  @Override
  public Tensor upperTail(Tensor x, List<Tensor> shapes) {
    return x.div(Math.sqrt(2)).erfc().mul(0.5);
  }

  /** In the tails, it refines formula 26.2.23 of Abramowitz and Stegun. */
  @Override
  public Tensor quantile(Tensor share, Tensor isUpper, List<Tensor> shapes) {
    Tensor goal = share.log();
    Tensor t = goal.mul(-2).sqrt();
    Tensor x =
        t.sub(
            polyval(tensor(0.010328, 0.802853, 2.515517), t)
                .div(polyval(tensor(0.001308, 0.189269, 1.432788, 1), t)));
    for (int i = 0; i < NEWTON_STEPS; i++) {
      Tensor logTail = upperTail(x, shapes).log();
      x =
          x.add(
              where(
                  logTail.isFinite(),
                  logTail.sub(goal).mul(logTail.sub(logDensity(x, shapes)).exp()),
                  0));
    }
    Tensor far =
        where(
            share.gt(0.25),
            sub(1, share.mul(2)).erfinv().mul(Math.sqrt(2)),
            where(share.eq(0), Double.POSITIVE_INFINITY, x));
    return where(isUpper, far, sub(0, far));
  }

  @Override
  public Tensor draw(Rng random, List<Tensor> shapes, Shape shape) {
    return random.standardNormal(shape);
  }
}
