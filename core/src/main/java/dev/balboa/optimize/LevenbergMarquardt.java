package dev.balboa.optimize;

import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jacobian;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.LoopOptions;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Converged;
import dev.balboa.internal.transform.solving.Equation;
import dev.balboa.linalg.Extent;
import dev.balboa.linalg.Linalg;
import dev.balboa.linalg.Svd;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Levenberg-Marquardt with More's trust region. Each parameter is measured by the largest effect
 * that it has had, so its units do not matter.
 *
 * @param name the user's op
 * @param seeksZero whether the residuals must vanish, and not only be least
 * @param options when to stop
 */
record LevenbergMarquardt(String name, boolean seeksZero, SearchOptions options)
    implements Equation {
  private static final int MOST_DAMPING_STEPS = 40;

  /**
   * The linear model at a point, from the SVD of the scaled Jacobian.
   *
   * @param norm that of the residuals
   * @param scales the parameters' units
   * @param along the residuals' share along each left singular vector
   * @param reducible the norm of what a step could remove from the residuals
   * @param effects the lengths of the Jacobian's columns
   */
  private record Point(
      Tensor x,
      Tensor norm,
      Tensor scales,
      Tensor values,
      Tensor along,
      Tensor vh,
      Tensor reducible,
      Tensor effects) {
    /** Returns the size of the terms whose rounding the residuals have. */
    Tensor terms(Tensor at) {
      return Linalg.norm(effects.mul(at));
    }

    /** Returns the damped step, in the right singular vectors and as a share of the norm. */
    Tensor step(Tensor damping) {
      return values.mul(along).div(values.square().add(damping));
    }
  }

  private record State(Point point, Tensor radius, Tensor hasStalled, Tensor iterations) {}

  List<Tensor> solve(UnaryOperator<Tensor> residuals, Tensor start) {
    return solve(new Given(List.of(residuals), List.of(start)));
  }

  @Override
  public List<Tensor> search(Given given) {
    Tensor start = given.data().getFirst();
    Point first = examine(given.function(), start, given.function().apply(start), zerosLike(start));
    State end =
        whileLoop(
            now ->
                isSettled(now.point(), start)
                    .logicalOr(now.hasStalled())
                    .logicalNot()
                    .logicalAnd(now.point().reducible().isFinite()),
            now -> step(given.function(), now),
            new State(
                first,
                Linalg.norm(first.scales().mul(start)).maximum(first.norm().mul(1e-3)),
                tensor(false),
                tensor(0L)),
            LoopOptions.defaults().maxIterations(options.limitOr(200 * (start.size(0) + 1))));
    Point last = end.point();
    Tensor holds =
        isSettled(last, start)
            .logicalOr(end.hasStalled().logicalAnd(isWithinNoise(last, start)))
            .logicalAnd(last.reducible().isFinite());
    String complaint =
        "did not converge: after %.0f iterations the residuals' norm is %.6g"
            + (seeksZero ? "" : ", of which a change of the parameters could explain %.3g")
            + ". The function must be smooth and finite. Try another start";
    return List.of(
        Converged.require(
            name, holds, last.x(), complaint, end.iterations(), last.norm(), last.reducible()),
        end.iterations());
  }

  private Tensor isSettled(Point point, Tensor start) {
    double eps = start.dtype().finfo().eps();
    Tensor allowed =
        seeksZero
            ? tensor(options.toleranceOr(0))
            : point.norm().mul(options.toleranceOr(start.dtype() == FLOAT64 ? 1e-7 : 1e-3));
    // Towards a solution at 0, every term shrinks with the residuals.
    return point
        .reducible()
        .le(point.terms(point.x().abs().add(start.abs().mul(eps))).mul(4 * eps).add(allowed));
  }

  /**
   * Where no step helps any more, the function's own noise may hide a little that the linear model
   * sees.
   */
  private Tensor isWithinNoise(Point point, Tensor start) {
    Tensor allowed = point.norm().mul(seeksZero ? 0 : start.dtype() == FLOAT64 ? 1e-3 : 3e-2);
    return point
        .reducible()
        .le(
            point
                .terms(point.x().abs().maximum(start.abs().mul(1e-3)))
                .mul(Math.sqrt(start.dtype().finfo().eps()))
                .add(allowed));
  }

  private Point examine(
      UnaryOperator<Tensor> function, Tensor x, Tensor residuals, Tensor earlierScales) {
    Tensor jacobian = jacobian(function, x);
    Tensor norm = Linalg.norm(residuals);
    Tensor direction = residuals.div(orOne(norm));
    Tensor effects = Linalg.vectorNorm(jacobian, 2, 0);
    Tensor scales = orOne(effects.maximum(earlierScales));
    Svd svd = Linalg.svd(jacobian.div(scales), Extent.REDUCED);
    Tensor isKept = svd.s().gt(svd.s().max().mul(x.dtype().finfo().eps()));
    Tensor along = where(isKept, direction.matmul(svd.u()), 0);
    // A column that has all but vanished is not among those kept, and may yet point downhill.
    Tensor share =
        Linalg.norm(along).maximum(direction.matmul(jacobian.div(orOne(effects))).abs().max());
    return new Point(
        x,
        norm,
        scales,
        where(isKept, svd.s(), 1),
        along,
        svd.vh(),
        seeksZero ? norm : norm.mul(share),
        effects);
  }

  private State step(UnaryOperator<Tensor> function, State now) {
    Point here = now.point();
    Tensor step = here.step(damping(here, now.radius().div(here.norm())));
    Tensor x = here.x().sub(step.matmul(here.vh()).mul(here.norm()).div(here.scales()));
    Tensor residuals = function.apply(x);
    Tensor removed = here.values().mul(step);
    Tensor predicted = here.along().mul(2).sub(removed).matmul(removed);
    Tensor ratio = sub(1, Linalg.norm(residuals).div(here.norm()).square()).div(predicted);
    Tensor length = Linalg.norm(step).mul(here.norm());
    Tensor radius =
        where(
            ratio.gt(0.75),
            now.radius().maximum(length.mul(2)),
            where(ratio.gt(0.25), now.radius(), length.mul(0.25)));
    Point next =
        cond(ratio.gt(1e-4), () -> examine(function, x, residuals, here.scales()), () -> here);
    Tensor isLost =
        x.eq(here.x()).all().logicalOr(predicted.gt(x.dtype().finfo().eps() / 4).logicalNot());
    return new State(next, radius, isLost, now.iterations().add(1));
  }

  /**
   * Returns the damping at which the step about reaches a radius, by Newton's method on its inverse
   * length.
   */
  private static Tensor damping(Point point, Tensor radius) {
    return whileLoop(
        damping -> Linalg.norm(point.step(damping)).gt(radius.mul(1.1)),
        damping -> {
          Tensor step = point.step(damping);
          Tensor length = Linalg.norm(step);
          Tensor slope = step.div(length).square().div(point.values().square().add(damping)).sum();
          return damping.add(length.div(radius).sub(1).div(slope));
        },
        zerosLike(radius),
        LoopOptions.defaults().maxIterations(MOST_DAMPING_STEPS));
  }

  private static Tensor orOne(Tensor length) {
    return where(length.eq(0), 1, length);
  }

  @Override
  public Tensor residual(Given given, Tensor x) {
    return seeksZero
        ? given.function().apply(x)
        : grad((Tensor at) -> given.function().apply(at).square().sum().mul(0.5), x);
  }
}
