package dev.balboa.integrate;

import java.util.Objects;

/**
 * The settings of {@link Integrate#solveIvp}. Each method returns a changed copy.
 *
 * {@snippet :
 * OdeOptions.defaults().method(OdeMethod.ROSENBROCK).tolerances(1e-8, 1e-12);
 * }
 */
public final class OdeOptions {
  private static final OdeOptions DEFAULTS =
      new OdeOptions(OdeMethod.DORMAND_PRINCE, 1e-6, 1e-9, Double.POSITIVE_INFINITY, 100_000);

  final OdeMethod method;
  final double rtol;
  final double atol;
  final double longestStep;
  final long maxSteps;

  private OdeOptions(
      OdeMethod method, double rtol, double atol, double longestStep, long maxSteps) {
    if (!(rtol > 0 && atol > 0 && longestStep > 0 && maxSteps > 0)) {
      throw new IllegalArgumentException(
          "OdeOptions: the tolerances, the longest step and the number of steps must be above 0.");
    }
    this.method = Objects.requireNonNull(method, "method");
    this.rtol = rtol;
    this.atol = atol;
    this.longestStep = longestStep;
    this.maxSteps = maxSteps;
  }

  /**
   * Returns the defaults: Dormand-Prince, tolerances of 1e-6 and 1e-9, and 100,000 steps between
   * two output times.
   */
  public static OdeOptions defaults() {
    return DEFAULTS;
  }

  /** Sets the method. */
  public OdeOptions method(OdeMethod chosen) {
    return new OdeOptions(chosen, rtol, atol, longestStep, maxSteps);
  }

  /** Lets each step make an error of {@code relative |y| + absolute}, in the root mean square. */
  public OdeOptions tolerances(double relative, double absolute) {
    return new OdeOptions(method, relative, absolute, longestStep, maxSteps);
  }

  /** Keeps every step this short, so that none passes over a brief event. */
  public OdeOptions longestStep(double time) {
    return new OdeOptions(method, rtol, atol, time, maxSteps);
  }

  /** Sets after how many steps towards one output time to give up. */
  public OdeOptions maxSteps(long most) {
    return new OdeOptions(method, rtol, atol, longestStep, most);
  }

  @Override
  public String toString() {
    return "OdeOptions[method=%s, rtol=%s, atol=%s, longestStep=%s, maxSteps=%s]"
        .formatted(method, rtol, atol, longestStep, maxSteps);
  }
}
