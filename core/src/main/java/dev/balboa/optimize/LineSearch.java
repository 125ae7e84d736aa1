package dev.balboa.optimize;

import static dev.balboa.Balboa.fullLike;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zerosLike;

import dev.balboa.LoopOptions;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.optimize.BoxedFunction.Point;

/**
 * Searches for a step that meets the strong Wolfe conditions.
 *
 * @param function what to lower
 * @param origin where the step starts
 * @param direction where it goes, which is downhill
 */
record LineSearch(BoxedFunction function, Point origin, Tensor direction) {
  private static final double SUFFICIENT_DECREASE = 1e-4;
  private static final double FLATTENING = 0.9;
  private static final double GROWTH = 4;
  private static final int MOST_EVALUATIONS = 40;

  /** The function and its slope, some multiple of the direction away. */
  record Probe(Tensor step, Tensor value, Tensor slope) {}

  /** The best point so far, and a probe such that an acceptable step lies between the two. */
  record Bracket(
      Point best, Probe low, Probe high, Tensor next, Tensor isDone, Tensor evaluations) {}

  Bracket run(Tensor firstStep) {
    Tensor slope = function.slope(origin, direction);
    Tensor far = fullLike(slope, Double.POSITIVE_INFINITY);
    return whileLoop(
        now -> now.isDone().logicalNot(),
        now -> narrowed(now, slope),
        new Bracket(
            origin,
            new Probe(zerosLike(slope), origin.value(), slope),
            new Probe(far, far, far),
            firstStep,
            slope.lt(0).logicalNot(),
            tensor(0L)),
        LoopOptions.defaults().maxIterations(MOST_EVALUATIONS));
  }

  private Bracket narrowed(Bracket now, Tensor firstSlope) {
    Point point = function.at(origin.x().add(direction.mul(now.next())));
    Probe probe = new Probe(now.next(), point.value(), function.slope(point, direction));
    Tensor expected = origin.gradient().matmul(point.x().sub(origin.x())).minimum(0);
    Tensor isFlat = probe.slope().abs().le(firstSlope.mul(-FLATTENING));
    // Near a minimum, rounding hides the fall of the value before it hides that of the slope.
    Tensor isLevel =
        point
            .value()
            .sub(origin.value())
            .abs()
            .le(origin.value().abs().mul(4 * direction.dtype().finfo().eps()));
    Tensor isLower =
        point
            .value()
            .le(origin.value().add(expected.mul(SUFFICIENT_DECREASE)))
            .logicalAnd(point.value().lt(now.low().value()));
    Tensor isBetter =
        isLower.logicalOr(isLevel.logicalAnd(isFlat)).logicalAnd(probe.slope().isFinite());
    Tensor hasPassed = probe.slope().mul(now.high().step().sub(now.low().step())).gt(0);
    Probe low = chosen(isBetter, probe, now.low());
    Probe high = chosen(isBetter, chosen(hasPassed, now.low(), now.high()), probe);
    Tensor isDone =
        isBetter
            .logicalAnd(isFlat)
            .logicalOr(point.x().eq(now.best().x()).all().logicalAnd(now.high().step().isFinite()));
    return new Bracket(
        chosen(isBetter, point, now.best()),
        low,
        high,
        between(low, high),
        isDone,
        now.evaluations().add(1));
  }

  /** Returns the minimum of the cubic through two probes, but not near either of them. */
  private static Tensor between(Probe low, Probe high) {
    Tensor width = high.step().sub(low.step());
    Tensor first = low.slope().mul(width);
    Tensor last = high.slope().mul(width);
    Tensor mean = first.add(last).sub(high.value().sub(low.value()).mul(3));
    Tensor root = mean.square().sub(first.mul(last)).sqrt();
    Tensor share = root.add(mean).sub(first).div(last.sub(first).add(root.mul(2)));
    return where(
        width.isInf(),
        low.step().mul(GROWTH),
        low.step().add(width.mul(where(share.isFinite(), share.clip(0.05, 0.9), 0.25))));
  }

  private static <T> T chosen(Tensor condition, T whenTrue, T whenFalse) {
    return Trees.map((a, b) -> where(condition, a, b), whenTrue, whenFalse);
  }
}
