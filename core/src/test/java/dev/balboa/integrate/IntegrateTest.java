package dev.balboa.integrate;

import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.hessian;
import static dev.balboa.Balboa.jacobian;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.jvp;
import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.testing.Expect.near;
import static dev.balboa.testing.Expect.within;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.ConvergenceException;
import dev.balboa.Tensor;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Values are those of SciPy's solvers at a tolerance of 1e-11 or less, or in closed form. */
class IntegrateTest {
  record Oscillator(Tensor x, Tensor v) {}

  private static OdeOptions tight(OdeMethod method) {
    return OdeOptions.defaults().method(method).tolerances(1e-7, 1e-10);
  }

  @ParameterizedTest
  @EnumSource(OdeMethod.class)
  void vanDerPolsOscillatorIsFollowed(OdeMethod method) {
    Oscillator path =
        Integrate.solveIvp(
            (_, y) -> new Oscillator(y.v(), sub(1, y.x().square()).mul(y.v()).sub(y.x())),
            tensor(0.0, 5.0, 10.0),
            new Oscillator(tensor(2.0), tensor(0.0)),
            tight(method));
    within(1e-5, tensor(2, -0.8370774502947531, -2.0083407825797015), path.x());
    within(1e-5, tensor(0, 1.3070889377996333, 0.03290706586327596), path.v());
  }

  /** {@code y' = -kty} gives {@code exp(-k t^2 / 2)}. */
  @ParameterizedTest
  @EnumSource(OdeMethod.class)
  void aSolutionHasAGradientAndRunsUnderJitAndVmap(OdeMethod method) {
    Function<Tensor, Tensor> atTwo =
        k ->
            Integrate.solveIvp(
                    (t, y) -> y.mul(t).mul(k).neg(), tensor(0.0, 2.0), tensor(1.0), tight(method))
                .get(-1);
    near(jit(vmap(atTwo)).apply(tensor(0.5, 1.0)), 1e-5, Math.exp(-1), Math.exp(-2));
    near(grad(atTwo, tensor(0.5)), 1e-5, -2 * Math.exp(-1));
    near(jit((Tensor k) -> grad(atTwo, k)).apply(tensor(0.5)), 1e-5, -2 * Math.exp(-1));
  }

  /**
   * The state rests at 0, where one step would do. A push there turns with a period of 2 pi / 50.
   */
  @ParameterizedTest
  @EnumSource(OdeMethod.class)
  @Tag("full")
  void derivativesTakeStepsOfTheirOwn(OdeMethod method) {
    Function<Tensor, Tensor> path =
        p ->
            Integrate.solveIvp(
                    (_, y) -> new Oscillator(y.v(), y.x().mul(-2500).add(p.get(1))),
                    tensor(0.0, 0.25, 0.55),
                    new Oscillator(p.get(0), tensor(0.0)),
                    OdeOptions.defaults().method(method).tolerances(1e-5, 1e-9))
                .x();
    Tensor expected = tensor(Math.cos(27.5), (1 - Math.cos(27.5)) / 2500);
    Function<Tensor, Tensor> reverse = grad((Tensor p) -> path.apply(p).get(-1).mul(1e-20));
    near(jit(reverse).apply(tensor(0.0, 0.0)).mul(1e20), 1e-3, expected.toDoubleArray());
    near(
        jit((Tensor p) -> jacobian(path, p)).apply(tensor(0.0, 0.0)).get(-1),
        1e-3,
        expected.toDoubleArray());
  }

  /**
   * With p as k, the first state and two times, {@code y' = -ky} gives {@code y0 exp(-k (t1 -
   * t0))}.
   */
  @Test
  @Tag("full")
  void everyOperandHasDerivativesOfBothOrders() {
    Function<Tensor, Tensor> solved =
        p -> Integrate.solveIvp((_, y) -> y.mul(p.get(0)).neg(), p.get("2:"), p.get(1)).get(-1);
    Function<Tensor, Tensor> exact = p -> p.get(2).sub(p.get(3)).mul(p.get(0)).exp().mul(p.get(1));
    Tensor at = tensor(0.7, 2, 0.5, 1.5);
    within(1e-5, grad(exact, at), grad(solved, at));
    within(1e-5, jvp(exact, at, at).tangent(), jvp(solved, at, at).tangent());
    within(1e-4, hessian(exact, at), hessian(solved, at));
  }

  /** {@code y' = k (cos t - y)} soon follows {@code (k^2 cos t + k sin t) / (k^2 + 1)}. */
  @Test
  @Tag("full")
  void aStiffEquationHasAGradient() {
    Function<Tensor, Tensor> atOne =
        k ->
            Integrate.solveIvp(
                    (t, y) -> t.cos().sub(y).mul(k),
                    tensor(0.0, 1.0),
                    tensor(0.0),
                    tight(OdeMethod.ROSENBROCK))
                .get(-1);
    double k = 1000;
    near(
        grad(atOne, tensor(k)),
        1e-2,
        (2 * k * Math.cos(1) + (1 - k * k) * Math.sin(1)) / Math.pow(k * k + 1, 2));
  }

  /** The rate is the mean of a vector whose size the trace does not know. */
  @Test
  @Tag("full")
  void aParameterOfUnknownSizeHasAGradient() {
    Function<Tensor, Tensor> atOne =
        rates ->
            Integrate.solveIvp((_, y) -> y.mul(rates.mean()).neg(), tensor(0.0, 1.0), tensor(1.0))
                .get(-1);
    double each = -Math.exp(-0.5) / 2;
    near(
        trace(grad(atOne), placeholder("rates", FLOAT64, -1)).apply(tensor(0.25, 0.75)),
        1e-5,
        each,
        each);
  }

  @Test
  void aComplexStateGoesBackInTime() {
    Tensor times = linspace(FLOAT64, 0, -3, 4);
    Tensor i = complex(0.0, 1.0);
    within(
        1e-5, times.mul(i).exp(), Integrate.solveIvp((_, y) -> y.mul(i), times, complex(1.0, 0.0)));
  }

  private static Tensor robertson(Tensor y) {
    Tensor first = y.get(1).mul(y.get(2)).mul(1e4).sub(y.get(0).mul(0.04));
    Tensor last = y.get(1).square().mul(3e7);
    return stack(List.of(first, first.add(last).neg(), last), 0);
  }

  @Test
  void stiffKineticsNeedTheStiffMethod() {
    Function<OdeOptions, Tensor> solve =
        options ->
            Integrate.solveIvp(
                (_, y) -> robertson(y),
                tensor(0.0, 1e5),
                tensor(1.0, 0.0, 0.0),
                options.maxSteps(500));
    near(
        solve.apply(OdeOptions.defaults().method(OdeMethod.ROSENBROCK)).get(1),
        1e-4,
        0.01786592114229985,
        7.274751468519386e-08,
        0.9821340061101843);
    assertThatExceptionOfType(ConvergenceException.class)
        .isThrownBy(() -> solve.apply(OdeOptions.defaults()))
        .withMessageContaining("ROSENBROCK");
  }

  @Test
  void aBlowUpSaysHowFarItGot() {
    assertThatExceptionOfType(ConvergenceException.class)
        .isThrownBy(() -> Integrate.solveIvp((_, y) -> y.square(), tensor(0.0, 2.0), tensor(1.0)))
        .withMessageMatching(".*t = (1.0000|0.9999).*");
  }

  @Test
  void timesOutOfOrderAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Integrate.solveIvp((_, y) -> y, tensor(0.0, 2.0, 1.0), tensor(1.0)))
        .withMessageContaining("ascend");
  }
}
