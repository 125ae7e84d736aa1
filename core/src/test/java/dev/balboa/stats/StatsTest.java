package dev.balboa.stats;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.div;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static dev.balboa.testing.Expect.near;
import static dev.balboa.testing.Expect.within;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatsTest {
  private static final int DRAWS = 20_000;

  /** Values are SciPy's. */
  @Test
  void tailsKeepTheirDigitsBothWays() {
    checkTails(Stats.norm(), -37, 5.7255712225239266e-300, 9, 1.1285884059538324e-19);
    checkTails(Stats.t(3), -1e8, 1.1026577908435833e-24, 50, 8.808576020635984e-06);
    checkTails(Stats.t(1000), -30, 7.687343722021547e-142, 8, 1.7133307411957489e-15);
    checkTails(Stats.t(0.5), -1e30, 3.2070097541422286e-16, 1e5, 0.0010141455301389997);
    checkTails(Stats.gamma(0.01), 1e-200, 0.010057065285003846, 300, 1.8211702982333272e-135);
    checkTails(Stats.gamma(500), 100, 3.8087542289263496e-178, 1200, 1.5982677502194124e-116);
    checkTails(Stats.beta(0.5, 30), 1e-100, 6.154690380514173e-50, 0.999, 1.0262784370022035e-91);
    checkTails(Stats.beta(200, 300), 0.05, 4.4730944212045146e-123, 0.9, 1.7106014558524549e-165);
  }

  private static void checkTails(
      Distribution d, double low, double below, double high, double above) {
    near(d.cdf(tensor(low)), 1e-11, below);
    near(d.sf(tensor(high)), 1e-11, above);
    near(d.ppf(tensor(below)), 1e-10, low);
    near(d.isf(tensor(above)), 1e-10, high);
  }

  @Test
  void theEndsOfTheSupportAreExact() {
    double inf = Double.POSITIVE_INFINITY;
    assertArrayEquals(
        new double[] {0, inf, Double.NaN},
        Stats.gamma(2).ppf(tensor(0.0, 1.0, 2.0)).toDoubleArray());
    assertArrayEquals(
        new double[] {-inf, 0, inf}, Stats.t(2).ppf(tensor(0.0, 0.5, 1.0)).toDoubleArray(), 0);
    near(Stats.beta(1, 2).pdf(tensor(-1.0, 0.0, 1.0, 2.0)), 1e-14, 0, 2, 0, 0);
    near(Stats.gamma(2).cdf(tensor(-1, inf)), 0, 0, 1);
  }

  /** The derivative of the gamma's log density by its shape is {@code log x - digamma(shape)}. */
  @Test
  void aLikelihoodHasAGradientByEveryParameter() {
    near(
        grad((Tensor shape) -> Stats.gamma(shape).logPdf(tensor(1.0)), tensor(1.0)),
        1e-12,
        0.5772156649015329);
    near(
        grad(
            (Tensor p) -> Stats.norm().loc(p.get(0)).scale(p.get(1)).logPdf(tensor(5.0)),
            tensor(1.0, 2.0)),
        1e-14,
        1,
        1.5);
  }

  /** Values are mpmath's. */
  @Test
  void tailsAndQuantilesHaveAGradientByTheirShape() {
    near(grad((Tensor n) -> Stats.t(n).sf(tensor(2.0)), tensor(5.0)), 1e-10, -0.005696884352185706);
    near(
        grad((Tensor n) -> Stats.t(n).isf(tensor(0.025)), tensor(5.0)), 1e-10, -0.1546345088024841);
    near(
        grad((Tensor a) -> Stats.gamma(a).ppf(tensor(0.3)), tensor(3.0)),
        1e-10,
        0.8364989291446187);
    near(
        grad((Tensor b) -> Stats.beta(tensor(2.0), b).ppf(tensor(0.9)), tensor(3.0)),
        1e-10,
        -0.1091874848791626);
    near(
        grad((Tensor n) -> Stats.t(n).cdf(tensor(0, Double.POSITIVE_INFINITY)).sum(), tensor(5.0)),
        0,
        0);
    near(grad((Tensor a) -> Stats.gamma(a).ppf(tensor(0.0)), tensor(3.0)), 0, 0);
  }

  /** A gamma's mean is a, and a beta's {@code a / (a + b)}. */
  @Test
  void drawsHaveTheGradientOfTheirMean() {
    for (double shape : new double[] {0.05, 3}) {
      near(grad((Tensor a) -> Stats.gamma(a).rvs(rng(5), DRAWS).mean(), tensor(shape)), 0.1, 1);
    }
    near(
        grad((Tensor a) -> Stats.beta(a, tensor(3.0)).rvs(rng(6), DRAWS).mean(), tensor(2.0)),
        0.02,
        3.0 / 25);
  }

  static Stream<Distribution> distributions() {
    return Stream.of(
        Stats.norm().loc(3).scale(2),
        Stats.t(1.5),
        Stats.gamma(0.2),
        Stats.gamma(40),
        Stats.beta(0.5, 3));
  }

  @ParameterizedTest
  @MethodSource("distributions")
  void drawsFollowTheirDistribution(Distribution d) {
    checkUniform(d.cdf(d.rvs(rng(1), DRAWS)));
  }

  @Test
  void exponentialDrawsFollowTheirs() {
    checkUniform(rng(2).exponential(3, Shape.of(DRAWS)).div(-3).exp());
  }

  /** Kolmogorov's test, at a level of 0.1%. */
  private static void checkUniform(Tensor shares) {
    within(1.95 / Math.sqrt(DRAWS), linspace(FLOAT64, 0, 1, DRAWS), shares.sort());
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.3, 9, 11, 1e6})
  void poissonDrawsHaveTheirMeanAndVariance(double mean) {
    Tensor counts = rng(3).poisson(mean, Shape.of(DRAWS));
    assertEquals(INT64, counts.dtype());
    assertEquals(mean, counts.mean().item(), 4 * Math.sqrt(mean / DRAWS));
    near(counts.var(), 0.06, mean);
  }

  /**
   * Kolmogorov's bound holds for counts too. The masses follow from {@code p(k) = p(k - 1) m / k}.
   */
  @ParameterizedTest
  @ValueSource(doubles = {2, 9.9, 10, 40})
  void poissonDrawsFollowTheirDistribution(double mean) {
    Tensor masses =
        div(mean, arange(1L, 100L).cast(FLOAT64)).cumulativeProd(0).mul(Math.exp(-mean));
    Tensor counts = rng(6).poisson(mean, Shape.of(DRAWS, 1));
    within(
        1.95 / Math.sqrt(DRAWS),
        masses.cumulativeSum(0).add(Math.exp(-mean)),
        counts.le(arange(1L, 100L)).cast(FLOAT64).mean(0));
  }

  @Test
  void drawsThatAreTriedAgainAreTheSameEagerAndCompiled() {
    Tensor parameters = linspace(FLOAT64, 0.1, 30, 600).reshape(20, 30).transpose();
    UnaryOperator<Tensor> draw = x -> rng(5).poisson(x).add(rng(6).standardGamma(x));
    within(1e-12, draw.apply(parameters), jit(draw).apply(parameters));
  }

  @Test
  void multivariateDrawsHaveTheirCovarianceEvenIfItIsSingular() {
    Tensor covariance = tensor(new double[][] {{4, 2, 0}, {2, 1, 0}, {0, 0, 1}});
    Tensor centred =
        rng(4)
            .multivariateNormal(tensor(1.0, 2.0, 3.0), covariance, Shape.of(DRAWS))
            .sub(tensor(1.0, 2.0, 3.0));
    within(0.12, covariance, centred.transpose().matmul(centred).div(DRAWS));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> rng(4).multivariateNormal(zeros(3), covariance.neg(), Shape.of(1)));
  }
}
