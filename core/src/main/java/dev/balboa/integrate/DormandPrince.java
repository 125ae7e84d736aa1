package dev.balboa.integrate;

import dev.balboa.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;

/**
 * Dormand and Prince's Runge-Kutta pair. Its last stage lies at the step's end, and so serves as
 * the next step's first.
 *
 * @param f the derivative
 */
record DormandPrince(BinaryOperator<Tensor> f) implements StepMethod {
  private static final double[] NODES = {1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1, 1};
  private static final double[][] WEIGHTS = {
    {1.0 / 5},
    {3.0 / 40, 9.0 / 40},
    {44.0 / 45, -56.0 / 15, 32.0 / 9},
    {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
    {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
    {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84}
  };
  private static final double[] ERROR = {
    71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40
  };

  @Override
  public int errorPower() {
    return 5;
  }

  @Override
  public Step step(Tensor t, Tensor y, Tensor slope, Tensor length) {
    Tensor h = length.cast(y.dtype());
    List<Tensor> slopes = new ArrayList<>(List.of(slope));
    Tensor stage = y;
    for (int i = 0; i < NODES.length; i++) {
      stage = y.add(StepMethod.combination(WEIGHTS[i], slopes).mul(h));
      slopes.add(f.apply(t.add(length.mul(NODES[i])), stage));
    }
    return new Step(stage, slopes.getLast(), StepMethod.combination(ERROR, slopes).mul(h));
  }
}
