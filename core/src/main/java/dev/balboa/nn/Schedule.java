package dev.balboa.nn;

import dev.balboa.Tensor;

/**
 * A learning rate that depends on the step. It is written in tensor calls, so one trace of a
 * training step serves every step. {@link Schedules} has the usual ones.
 *
 * {@snippet :
 * Schedule inverseRoot = step -> div(0.1, step.add(1).sqrt());
 * }
 */
@FunctionalInterface
public interface Schedule {
  /** Returns the rate as a float scalar, given the integer count of updates made so far. */
  Tensor at(Tensor step);
}
