package dev.balboa.stats;

import static dev.balboa.Balboa.div;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.List;

/** Student's t distribution. */
final class StudentFamily implements Family {
  /** From here on, the tail is a pure power, and soon its argument's square overflows. */
  private static final double HUGE = 1e100;

  /**
   * From so many degrees of freedom on, a series has more digits than a difference of two lgammas.
   */
  private static final double MANY = 1000;

  @Override
  public String name() {
    return "t";
  }

  @Override
  public Tensor logDensity(Tensor x, List<Tensor> shapes) {
    Tensor n = shapes.getFirst();
    Tensor exact =
        n.add(1).mul(0.5).lgamma().sub(n.mul(0.5).lgamma()).sub(n.mul(0.5).log().mul(0.5));
    Tensor logHeight =
        where(n.lt(MANY), exact, n.pow(-3).div(24).sub(div(0.25, n)))
            .sub(0.5 * Math.log(2 * Math.PI));
    Tensor logSpread =
        where(x.abs().lt(HUGE), x.square().div(n).log1p(), x.abs().log().mul(2).sub(n.log()));
    return logHeight.sub(logSpread.mul(n.add(1).mul(0.5)));
  }

  @Override
  public Tensor lowerTail(Tensor x, List<Tensor> shapes) {
    return upperTail(x.neg(), shapes);
  }

  @Override
  public Tensor upperTail(Tensor x, List<Tensor> shapes) {
    Tensor beyond = beyond(x.abs(), shapes);
    return where(x.lt(0), sub(1, beyond), beyond);
  }

  private Tensor beyond(Tensor x, List<Tensor> shapes) {
    Tensor n = shapes.getFirst();
    Tensor total = x.square().add(n);
    Tensor usual =
        BetaFamily.below(n.mul(0.5), tensor(0.5), n.div(total), x.square().div(total)).mul(0.5);
    Tensor far = where(x.isInf(), 0, logDensity(x, shapes).add(x.log()).exp().div(n));
    // At 0, the beta's infinite density would spoil the gradient by n.
    return where(x.ge(HUGE), far, where(x.lt(1 / HUGE), 0.5, usual));
  }

  @Override
  public Tensor quantile(Tensor share, Tensor isUpper, List<Tensor> shapes) {
    TailSearch inLogarithms =
        new TailSearch(
            u -> beyond(u.exp(), shapes), u -> logDensity(u.exp(), shapes).add(u), tensor(true));
    Tensor guess = new NormalFamily().quantile(share, tensor(true), List.of()).log();
    Tensor far = where(share.eq(0.5), 0, inLogarithms.find(share, guess).exp());
    return where(isUpper, far, sub(0, far));
  }

  @Override
  public Tensor draw(Rng random, List<Tensor> shapes, Shape shape) {
    return random.standardT(shapes.getFirst());
  }
}
