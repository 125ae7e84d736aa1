package dev.balboa.integrate;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.LoopOptions;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Converged;
import java.util.List;

/**
 * Chooses the lengths of steps by their estimated errors. A step that would pass an output time
 * ends there. The lengths have no gradient.
 *
 * @param method takes the steps
 * @param options has the tolerances
 */
record AdaptiveSteps(StepMethod method, OdeOptions options) {
  private static final double SAFETY = 0.9;
  private static final double LEAST_FACTOR = 0.2;
  private static final double MOST_FACTOR = 10;

  /** A tolerance, or a step, of fewer roundings than this cannot be met. */
  private static final int ROUNDINGS = 16;

  private record State(Tensor t, Tensor y, Tensor slope, Tensor length) {}

  /** Returns a row for each time, given the first state and its derivative. */
  Tensor run(Tensor times, Tensor y, Tensor slope) {
    Tensor t = times.get(0);

    Tensor span = times.get(-1).sub(t).abs();
    State first = new State(t, y, slope, stopGradient(firstLength(y, slope, span)));
    Tensor later =
        scan(
                (State now, Tensor end) -> {
                  State there = advanced(now, end);
                  return new Scanned<>(there, there.y());
                },
                first,
                times.get("1:"))
            .output();
    return concat(List.of(y.expandDims(0), later), 0);
  }

  /** Returns the state at some time, which it first tries to reach in one step. */
  Tensor across(Tensor t, Tensor end, Tensor y, Tensor slope) {
    return advanced(new State(t, y, slope, end.sub(t).abs()), end).y();
  }

  /** A hundredth of the time in which the state would double. */
  private Tensor firstLength(Tensor y, Tensor slope, Tensor span) {
    Tensor size = inTolerances(y, y.abs());
    Tensor guess = size.div(inTolerances(slope, y.abs())).mul(0.01);
    return where(
            size.gt(1).logicalAnd(guess.isFinite()), guess.minimum(span.mul(0.01)), span.mul(1e-6))
        .minimum(options.longestStep);
  }

  private State advanced(State start, Tensor end) {
    State last =
        whileLoop(
            now -> now.t().ne(end).logicalAnd(canMove(now, end)),
            now -> scope(() -> attempt(now, end)),
            start,
            LoopOptions.defaults().maxIterations(options.maxSteps));
    String complaint =
        "got no further than t = %.9g on the way to %.9g, with steps of %.3g. The solution may blow up there, or the derivative be NaN"
            + (options.method == OdeMethod.ROSENBROCK
                ? ""
                : ". If the equation is stiff, use OdeMethod.ROSENBROCK");
    Tensor y =
        Converged.require(
            "solveIvp", last.t().eq(end), last.y(), complaint, last.t(), end, last.length());
    return new State(last.t(), y, last.slope(), last.length());
  }

  private static Tensor canMove(State now, Tensor end) {
    Tensor isResolved = now.length().gt(now.t().abs().mul(ROUNDINGS * 0x1p-52));
    return isResolved.logicalOr(end.sub(now.t()).abs().le(now.length()));
  }

  private State attempt(State now, Tensor end) {
    Tensor left = end.sub(now.t());
    Tensor isLast = left.abs().le(now.length());
    Tensor length = where(isLast, left, now.length().copySign(left));
    StepMethod.Step step = method.step(now.t(), now.y(), now.slope(), length);
    Tensor error = stopGradient(inTolerances(step.error(), now.y().abs().maximum(step.y().abs())));
    Tensor isGood = error.le(1).logicalAnd(step.y().isFinite().all());
    Tensor factor =
        where(
            error.isNan(),
            LEAST_FACTOR,
            error.pow(-1.0 / method.errorPower()).mul(SAFETY).clip(LEAST_FACTOR, MOST_FACTOR));
    Tensor next = length.abs().mul(where(isGood, factor, factor.minimum(SAFETY)));
    return new State(
        where(isGood, where(isLast, end, now.t().add(length)), now.t()),
        where(isGood, step.y(), now.y()),
        where(isGood, step.slope(), now.slope()),
        // A step that was cut short says little about how long one may be.
        where(isGood.logicalAnd(isLast), next.maximum(now.length()), next)
            .minimum(options.longestStep));
  }

  /**
   * Returns the root mean square of some changes, in float64, each in the tolerance for a state of
   * some magnitudes.
   */
  private Tensor inTolerances(Tensor changes, Tensor magnitudes) {
    double rtol = Math.max(options.rtol, ROUNDINGS * changes.dtype().finfo().eps());
    return stopGradient(changes)
        .cast(FLOAT64)
        .div(stopGradient(magnitudes).mul(rtol).add(options.atol))
        .square()
        .mean()
        .sqrt();
  }
}
