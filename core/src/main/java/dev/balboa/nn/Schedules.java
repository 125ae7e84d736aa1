package dev.balboa.nn;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;

import dev.balboa.Tensor;
import java.util.Objects;

/**
 * Learning-rate schedules. Steps count from 0, and rates are float64.
 *
 * {@snippet :
 * Optimizer optimizer = AdamW.of(Schedules.linearWarmup(100, Schedules.cosine(3e-4, 0, 10_000)));
 * }
 */
public final class Schedules {
  private Schedules() {}

  /** Returns one rate at every step. */
  public static Schedule constant(double rate) {
    Arguments.notNegative("constant", "learning rate", rate);
    return step -> tensor(rate).broadcastTo(step.shapeTensor());
  }

  /** Returns a rate that is multiplied by a factor after each period of so many steps. */
  public static Schedule step(double initial, double factor, long period) {
    Arguments.positive("step", "period", (double) period);
    Schedule decay = decay("step", initial, factor);
    return step -> decay.at(step.cast(INT64).floorDivide(period));
  }

  /** Returns {@code initial * factor^step}. */
  public static Schedule exponential(double initial, double factor) {
    return decay("exponential", initial, factor);
  }

  /** Returns a rate that goes to its last value along half a cosine wave, and then stays. */
  public static Schedule cosine(double initial, double last, long steps) {
    Arguments.notNegative("cosine", "initial rate", initial);
    Arguments.notNegative("cosine", "last rate", last);
    Arguments.positive("cosine", "number of steps", (double) steps);
    return step -> {
      Tensor angle = step.cast(FLOAT64).minimum(steps).div(steps).mul(Math.PI);
      return angle.cos().add(1).mul((initial - last) / 2).add(last);
    };
  }

  /**
   * Returns a rate that rises from 0 to another schedule's first value over some steps. That
   * schedule then follows, from its own step 0.
   */
  public static Schedule linearWarmup(long steps, Schedule after) {
    Arguments.notNegative("linearWarmup", "number of steps", (double) steps);
    Objects.requireNonNull(after, "after");
    return step -> {
      Tensor count = step.cast(INT64);
      Tensor rate = after.at(count.sub(steps).maximum(0)).cast(FLOAT64);
      return where(count.lt(steps), rate.mul(count).div(steps), rate);
    };
  }

  private static Schedule decay(String op, double initial, double factor) {
    Arguments.notNegative(op, "initial rate", initial);
    Arguments.positive(op, "factor", factor);
    return step -> tensor(factor).pow(step.cast(FLOAT64)).mul(initial);
  }
}
