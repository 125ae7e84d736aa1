package dev.balboa.integrate;

import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.jacobian;
import static dev.balboa.Balboa.where;

import dev.balboa.Tensor;
import dev.balboa.linalg.Linalg;
import dev.balboa.linalg.Lu;
import dev.balboa.linalg.Triangle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * Hairer and Wanner's RODAS: an L-stable method of order 4, whose stages solve linear systems with
 * one matrix, and need no iteration.
 *
 * @param f the derivative
 */
record Rosenbrock(BinaryOperator<Tensor> f) implements StepMethod {
  private static final double GAMMA = 0.25;
  private static final double[] NODES = {0.386, 0.21, 0.63, 1, 1};
  private static final double[] DRIFTS = {-0.1043, 0.1035, -0.0362, 0, 0};
  private static final double[][] WEIGHTS = {
    {1.544},
    {0.9466785280815826, 0.2557011698983284},
    {3.314825187068521, 2.896124015972201, 0.9986419139977817},
    {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950},
    {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950, 1}
  };
  private static final double[][] COUPLINGS = {
    {-5.6688},
    {-2.430093356833875, -0.2063599157091915},
    {-0.1073529058151375, -9.594562251023355, -20.47028614809616},
    {7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160},
    {
      8.083246795921522,
      -7.981132988064893,
      -31.52159432874371,
      16.31930543123136,
      -6.058818238834054
    }
  };

  @Override
  public int errorPower() {
    return 4;
  }

  @Override
  public Step step(Tensor t, Tensor y, Tensor slope, Tensor length) {
    Tensor h = length.cast(y.dtype());
    List<Tensor> derivatives =
        jacobian((List<Tensor> at) -> f.apply(at.get(0), at.get(1)), List.of(t, y));
    Tensor drift = derivatives.get(0).cast(y.dtype()).mul(h.square());
    UnaryOperator<Tensor> solve =
        solver(eye(y.dtype(), y.size(0)).div(GAMMA).sub(derivatives.get(1).mul(h)));
    List<Tensor> changes =
        new ArrayList<>(List.of(solve.apply(slope.mul(h).add(drift.mul(GAMMA)))));
    Tensor stage = y;
    for (int i = 0; i < NODES.length; i++) {
      stage = y.add(StepMethod.combination(WEIGHTS[i], changes));
      Tensor side =
          f.apply(t.add(length.mul(NODES[i])), stage)
              .mul(h)
              .add(StepMethod.combination(COUPLINGS[i], changes));
      changes.add(solve.apply(side.add(drift.mul(DRIFTS[i]))));
    }
    Tensor end = stage.add(changes.getLast());
    return new Step(end, f.apply(t.add(length), end), changes.getLast());
  }

  /** For a singular matrix it gives NaN, so that the step is tried again at another length. */
  private static UnaryOperator<Tensor> solver(Tensor matrix) {
    Lu lu = Linalg.lu(matrix);
    Tensor upper = where(lu.u().diagonal().ne(0).all(), lu.u(), Double.NaN);
    return b ->
        Linalg.solveTriangular(
            upper,
            Linalg.solveTriangular(lu.l(), b.take(lu.permutation(), 0), Triangle.LOWER),
            Triangle.UPPER);
  }
}
