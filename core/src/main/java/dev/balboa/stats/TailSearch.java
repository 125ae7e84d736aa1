package dev.balboa.stats;

import static dev.balboa.Balboa.fullLike;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.whileLoop;

import dev.balboa.LoopOptions;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Converged;
import java.util.function.UnaryOperator;

/**
 * Finds where a tail has some share, by Newton's method on its logarithm, within a bracket. The
 * caller picks a variable in which the density is log-concave, so that the logarithm of each tail
 * is concave and the method converges from anywhere.
 *
 * @param tail gives the tail at each place
 * @param logDensity gives the logarithm of the density there
 * @param isUpper marks where it is the upper tail
 */
record TailSearch(UnaryOperator<Tensor> tail, UnaryOperator<Tensor> logDensity, Tensor isUpper) {
  /** The exponential of a place beyond this overflows, or underflows. */
  private static final double REACH = 750;

  /** After a step from this near, the error is below rounding. */
  private static final double NEAR = 1e-8;

  private static final int MOST_STEPS = 200;

  private record State(Tensor place, Tensor low, Tensor high, Tensor isOpen) {}

  Tensor find(Tensor share, Tensor guess) {
    Tensor goal = share.log();
    Tensor reach = fullLike(share, REACH);
    State end =
        whileLoop(
            now -> now.isOpen().any(),
            now -> scope(() -> step(now, goal)),
            new State(guess.clip(-REACH, REACH), reach.neg(), reach, share.gt(0)),
            LoopOptions.defaults().maxIterations(MOST_STEPS));
    Tensor place =
        Converged.require(
            "ppf",
            end.isOpen().logicalNot(),
            end.place(),
            "the search for a tail of %.3g did not converge",
            share);
    return where(share.eq(0), where(isUpper, reach, reach.neg()), place);
  }

  private State step(State now, Tensor goal) {
    Tensor logTail = tail.apply(now.place()).log();
    Tensor excess = where(isUpper, goal.sub(logTail), logTail.sub(goal));
    Tensor low = where(excess.lt(0), now.place(), now.low());
    Tensor high = where(excess.lt(0), now.high(), now.place());
    Tensor newton = now.place().sub(excess.mul(logTail.sub(logDensity.apply(now.place())).exp()));
    Tensor isNear = excess.abs().le(NEAR);
    Tensor isTrusted = newton.gt(low).logicalAnd(newton.lt(high));
    Tensor next = where(isTrusted, newton, where(isNear, now.place(), low.add(high).mul(0.5)));
    Tensor hasMoved = next.sub(now.place()).abs().gt(next.abs().maximum(1).mul(0x1p-51));
    return new State(
        where(now.isOpen(), next, now.place()),
        low,
        high,
        now.isOpen().logicalAnd(hasMoved).logicalAnd(isNear.logicalNot()));
  }
}
