package dev.balboa.integrate;

import dev.balboa.Tensor;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A way to take one step of {@code dy/dt = f(t, y)} and to estimate its error. Times are float64
 * scalars, and states vectors.
 */
interface StepMethod {
  /**
   * The end of a step.
   *
   * @param y the state
   * @param slope its derivative
   * @param error the estimate of each element's error
   */
  record Step(Tensor y, Tensor slope, Tensor error) {}

  /** Returns the power of the step's length with which the estimate grows. */
  int errorPower();

  /** Takes a step of some length from a state whose derivative is known. */
  Step step(Tensor t, Tensor y, Tensor slope, Tensor length);

  /** Returns the sum of some vectors, each times its weight. */
  static Tensor combination(double[] weights, List<Tensor> vectors) {
    return IntStream.range(0, weights.length)
        .filter(i -> weights[i] != 0)
        .mapToObj(i -> vectors.get(i).mul(weights[i]))
        .reduce(Tensor::add)
        .orElseThrow();
  }
}
