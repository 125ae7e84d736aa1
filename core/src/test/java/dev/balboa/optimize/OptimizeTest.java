package dev.balboa.optimize;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.testing.Expect.near;
import static dev.balboa.testing.Expect.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.ConvergenceException;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Values are SciPy's, or in closed form. */
class OptimizeTest {
  private static final Tensor TIMES = tensor(0.0, 1.0, 2.0, 3.0, 4.0, 5.0);
  private static final Tensor COUNTS = tensor(5.1, 3.0, 1.9, 1.05, 0.7, 0.38);
  private static final Tensor DEVIATIONS = tensor(0.2, 0.2, 0.1, 0.1, 0.05, 0.05);
  private static final Decay GUESS = new Decay(tensor(1.0), tensor(1.0));

  record Decay(Tensor height, Tensor rate) {}

  private static Tensor decay(Tensor t, Decay p) {
    return t.mul(p.rate()).neg().exp().mul(p.height());
  }

  private static Tensor rosenbrock(Tensor x) {
    Tensor head = x.get(":-1");
    return x.get("1:").sub(head.square()).square().mul(100).add(sub(1, head).square()).sum();
  }

  @Test
  void lbfgsFollowsAValleyInAboutAsFewEvaluationsAsSciPy() {
    Minimum<Tensor> found = Optimize.minimize(OptimizeTest::rosenbrock, tensor(-1.2, 1.0).tile(5));
    within(1e-4, ones(FLOAT64, 10), found.x());
    assertThat(found.evaluations().item()).isLessThan(1.5 * 88);
  }

  @Test
  void boundsHold() {
    Tensor x =
        Optimize.minimize(
                OptimizeTest::rosenbrock,
                tensor(-1.2, 1.0, 0.0),
                new Bounds<>(tensor(-2.0), tensor(0.5)))
            .x();
    near(x, 1e-5, 0.5, 0.2574257425710069, 0.0662680129385289);
  }

  /** The minimum of {@code exp(x) - ax} is at {@code log a}, or at the bound. */
  @Test
  void aMinimumHasAGradientAndRunsUnderJitAndVmap() {
    Bounds<Tensor> bounds = new Bounds<>(tensor(-9.0), tensor(1.0));
    Function<Tensor, Tensor> where =
        a -> Optimize.minimize((Tensor x) -> x.exp().sub(x.mul(a)), tensor(0.0), bounds).x();
    Tensor a = tensor(0.5, 2.0, 9.0);
    near(jit(vmap(where)).apply(a), 1e-4, Math.log(0.5), Math.log(2), 1);
    near(vmap((Tensor each) -> grad(where, each)).apply(a), 1e-4, 2, 0.5, 0);
  }

  @Test
  void aLargeMinimumHasAGradient() {
    Tensor a = linspace(FLOAT64, 1, 2, 300);
    within(
        1e-4,
        a.reciprocal(),
        grad(
            (Tensor b) ->
                Optimize.minimize((Tensor x) -> x.exp().sub(x.mul(b)).sum(), zerosLike(a))
                    .x()
                    .sum(),
            a));
  }

  @Test
  void aFitHasSciPysCovariance() {
    CurveFit<Decay> plain = Optimize.curveFit(OptimizeTest::decay, TIMES, COUNTS, GUESS);
    near(stack(Trees.leaves(plain.params()), 0), 1e-7, 5.086246211025252, 0.5105712479818959);
    near(
        plain.covariance(),
        1e-6,
        0.0026254663345631917,
        0.00025725884818362767,
        0.00025725884818362767,
        9.199281536636454e-05);
    near(
        Optimize.curveFit(OptimizeTest::decay, TIMES, COUNTS, GUESS, Sigma.relative(DEVIATIONS))
            .errors()
            .rate(),
        1e-6,
        Math.sqrt(8.888058358331244e-05));
    near(
        Optimize.curveFit(OptimizeTest::decay, TIMES, COUNTS, GUESS, Sigma.absolute(DEVIATIONS))
            .errors()
            .rate(),
        1e-6,
        Math.sqrt(0.0002618710130236989));
  }

  /** Scaling the data scales the height, and leaves the rate. */
  @Test
  void aFitHasAGradientAndRunsUnderJitAndVmap() {
    Function<Tensor, Tensor> height =
        factor ->
            Optimize.curveFit(OptimizeTest::decay, TIMES, COUNTS.mul(factor), GUESS)
                .params()
                .height();
    near(jit(vmap(height)).apply(tensor(1.0, 3.0)), 1e-7, 5.086246211025252, 3 * 5.086246211025252);
    near(grad(height, tensor(2.0)), 1e-6, 5.086246211025252);
  }

  @Test
  void aFitWorksInFloat32() {
    Decay guess = Trees.map(x -> x.cast(FLOAT32), GUESS);
    near(
        Optimize.curveFit(OptimizeTest::decay, TIMES.cast(FLOAT32), COUNTS.cast(FLOAT32), guess)
            .params()
            .rate(),
        1e-4,
        0.5105712479818959);
  }

  @Test
  void rootsHaveGradientsOfEveryOrder() {
    Function<Tensor, Tensor> open = a -> Optimize.root((Tensor x) -> x.pow(3).sub(a), tensor(1.0));
    Function<Tensor, Tensor> bracketed =
        a -> Optimize.findRoot(x -> x.pow(3).sub(a), tensor(0.0), tensor(9.0));
    for (Function<Tensor, Tensor> cubeRoot : List.of(open, bracketed)) {
      near(jit(vmap(cubeRoot)).apply(tensor(8.0, 27.0)), 1e-14, 2, 3);
      near(grad(cubeRoot, tensor(8.0)), 1e-13, 1.0 / 12);
      near(grad((Tensor a) -> grad(cubeRoot, a), tensor(8.0)), 1e-13, -1.0 / 144);
    }
  }

  @Test
  void aSystemOfEquationsIsATree() {
    Decay found =
        Optimize.root(
            p -> List.of(decay(tensor(0.0), p).sub(4), decay(tensor(1.0), p).sub(2)), GUESS);
    near(stack(Trees.leaves(found), 0), 1e-13, 4, Math.log(2));
  }

  @Test
  void aSearchThatFailsThrowsEagerOrCompiled() {
    List<Function<Tensor, Tensor>> searches =
        List.of(
            start -> Optimize.minimize((Tensor x) -> x, start).x(),
            start ->
                Optimize.minimize(
                        OptimizeTest::rosenbrock,
                        start.broadcastTo(4).neg(),
                        SearchOptions.defaults().maxIterations(3))
                    .x(),
            start -> Optimize.root((Tensor x) -> x.square().add(1), start),
            start -> Optimize.findRoot(Tensor::tan, start, start.add(1)),
            start -> Optimize.leastSquares((Tensor x) -> x.neg().sqrt(), start).x(),
            start ->
                Optimize.curveFit((t, p) -> t.mul(p.sum()), TIMES, COUNTS, start.broadcastTo(2))
                    .params());
    for (Function<Tensor, Tensor> search : searches) {
      assertThatExceptionOfType(ConvergenceException.class)
          .isThrownBy(() -> search.apply(tensor(1.0)));
      assertThatExceptionOfType(ConvergenceException.class)
          .isThrownBy(() -> jit(search).apply(tensor(1.0)));
    }
  }

  @Test
  void badInputIsNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Optimize.findRoot(Tensor::exp, tensor(0.0), tensor(1.0)))
        .withMessageContaining("signs");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Optimize.curveFit(OptimizeTest::decay, TIMES, COUNTS.div(0), GUESS))
        .withMessageContaining("infinity");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Optimize.curveFit(OptimizeTest::decay, TIMES, COUNTS.expandDims(1), GUESS))
        .withMessageContaining("residuals");
  }
}
