package dev.balboa.stats;

import static dev.balboa.Balboa.gammaInc;
import static dev.balboa.Balboa.gammaIncC;
import static dev.balboa.Balboa.where;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.List;

/** The gamma distribution. */
final class GammaFamily implements Family {
  @Override
  public String name() {
    return "gamma";
  }

  @Override
  public Tensor logDensity(Tensor x, List<Tensor> shapes) {
    Tensor a = shapes.getFirst();
    return where(
        x.lt(0).logicalOr(x.isInf()),
        Double.NEGATIVE_INFINITY,
        Family.timesLog(a.sub(1), x.log()).sub(x).sub(a.lgamma()));
  }

  @Override
  public Tensor lowerTail(Tensor x, List<Tensor> shapes) {
    return gammaInc(shapes.getFirst(), x.maximum(0));
  }

  @Override
  public Tensor upperTail(Tensor x, List<Tensor> shapes) {
    return gammaIncC(shapes.getFirst(), x.maximum(0));
  }

  @Override
  public Tensor quantile(Tensor share, Tensor isUpper, List<Tensor> shapes) {
    Tensor a = shapes.getFirst();
    Tensor logGamma = a.lgamma();
    TailSearch inLogarithms =
        new TailSearch(
            u -> where(isUpper, upperTail(u.exp(), shapes), lowerTail(u.exp(), shapes)),
            u -> a.mul(u).sub(u.exp()).sub(logGamma),
            isUpper);
    return inLogarithms.find(share, a.log()).exp();
  }

  @Override
  public Tensor draw(Rng random, List<Tensor> shapes, Shape shape) {
    return random.standardGamma(shapes.getFirst());
  }
}
