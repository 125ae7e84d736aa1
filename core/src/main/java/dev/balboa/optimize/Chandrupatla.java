package dev.balboa.optimize;

import static dev.balboa.Balboa.fullLike;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.whileLoop;

import dev.balboa.LoopOptions;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Converged;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.transform.solving.Equation;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Chandrupatla's method for a bracketed root: inverse quadratic interpolation where that is safe,
 * and else bisection.
 */
final class Chandrupatla implements Equation {
  private static final int MOST_STEPS = 400;

  private record Sample(Tensor x, Tensor f) {
    Sample unless(Tensor condition, Sample other) {
      return new Sample(where(condition, other.x, x), where(condition, other.f, f));
    }
  }

  /**
   * The latest sample, the one across the root from it, and the share of the way there at which to
   * look next.
   */
  private record Bracket(Sample latest, Sample across, Tensor share) {
    Sample best() {
      return latest.unless(across.f().abs().lt(latest.f().abs()), across);
    }

    /** Returns the least step that counts, as a share of the width. */
    Tensor resolution(Tensor floor) {
      return best()
          .x()
          .abs()
          .mul(floor.dtype().finfo().eps())
          .add(floor)
          .div(across.x().sub(latest.x()).abs());
    }

    Tensor isOpen(Tensor floor) {
      return resolution(floor).lt(0.5).logicalAnd(best().f().abs().gt(0));
    }
  }

  @Override
  public String name() {
    return "findRoot";
  }

  @Override
  public List<Tensor> search(Given given) {
    UnaryOperator<Tensor> f = given.function();
    Sample low = new Sample(given.data().get(0), f.apply(given.data().get(0)));
    Sample high = new Sample(given.data().get(1), f.apply(given.data().get(1)));
    double eps = low.x().dtype().finfo().eps();
    Tensor floor = high.x().sub(low.x()).abs().mul(eps * eps * eps);
    Tensor half =
        RuntimeCheck.that(
            name(),
            low.f().sign().mul(high.f().sign()).le(0),
            "the function's signs at the two ends must differ",
            fullLike(floor, 0.5));
    Bracket end =
        whileLoop(
            now -> now.isOpen(floor).any(),
            now -> step(f, now, floor),
            new Bracket(low, high, half),
            LoopOptions.defaults().maxIterations(MOST_STEPS));
    Sample best = end.best();
    Tensor scale =
        where(low.f().isFinite(), low.f().abs(), 0)
            .maximum(where(high.f().isFinite(), high.f().abs(), 0));
    Tensor holds =
        end.isOpen(floor)
            .logicalNot()
            .logicalAnd(best.f().abs().le(scale.mul(Math.pow(eps, 0.25))));
    return List.of(
        Converged.require(
            name(),
            holds,
            best.x(),
            "did not converge: at %.6g the function is still %.3g. It may have a pole or a jump there",
            best.x(),
            best.f()));
  }

  private static Bracket step(UnaryOperator<Tensor> f, Bracket now, Tensor floor) {
    Tensor x = now.latest().x().add(now.across().x().sub(now.latest().x()).mul(now.share()));
    Sample fresh = new Sample(x, f.apply(x));
    Tensor hasCrossed = fresh.f().sign().ne(now.latest().f().sign());
    Sample across = now.across().unless(hasCrossed, now.latest());
    Sample dropped = now.latest().unless(hasCrossed, now.across());
    Tensor isClosed = now.isOpen(floor).logicalNot();
    Tensor least = new Bracket(fresh, across, floor).resolution(floor).minimum(0.5);
    return new Bracket(
        fresh.unless(isClosed, now.latest()),
        across.unless(isClosed, now.across()),
        nextShare(fresh, across, dropped).clip(least, sub(1, least)));
  }

  private static Tensor nextShare(Sample a, Sample b, Sample c) {
    Tensor xi = a.x().sub(b.x()).div(c.x().sub(b.x()));
    Tensor phi = a.f().sub(b.f()).div(c.f().sub(b.f()));
    Tensor isMonotonic = phi.square().lt(xi).logicalAnd(sub(1, phi).square().lt(sub(1, xi)));
    Tensor towardsB = a.f().div(b.f().sub(a.f())).mul(c.f().div(b.f().sub(c.f())));
    Tensor towardsC = a.f().div(c.f().sub(a.f())).mul(b.f().div(c.f().sub(b.f())));
    return where(
        isMonotonic, towardsB.add(towardsC.mul(c.x().sub(a.x()).div(b.x().sub(a.x())))), 0.5);
  }

  @Override
  public Tensor residual(Given given, Tensor x) {
    return given.function().apply(x);
  }

  @Override
  public Tensor solveTransposed(Given given, Tensor x, Tensor b) {
    return ChainRule.over(b, grad((Tensor at) -> given.function().apply(at).sum(), x));
  }
}
