package dev.balboa.numerics;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.convolve;
import static dev.balboa.Balboa.einsum;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.full;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.jvp;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.linalg.Linalg;
import dev.balboa.nn.Activations;
import dev.balboa.nn.Losses;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Norms;
import dev.balboa.nn.Padding;
import dev.balboa.nn.Reduction;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A value that the result does not use has no part in the gradient, even if it is not finite. */
@Execution(ExecutionMode.CONCURRENT)
class UnusedValuesTest {
  private static final double[] TROUBLE = {0, -2, NaN, POSITIVE_INFINITY, NEGATIVE_INFINITY};

  /** Each of these treats the rows of a matrix with four columns one by one. */
  static Stream<Named<UnaryOperator<Tensor>>> rowWise() {
    return Stream.of(
        named("sqrt and log", x -> x.sqrt().add(x.log()).add(x.log1p())),
        named("quotients", x -> x.square().div(x.add(2)).add(x.reciprocal())),
        named("powers", x -> x.pow(x).add(x.pow(0.3))),
        named("angles", x -> x.atan2(x.abs()).add(x.asin()).add(x.tan()).add(x.hypot(x))),
        named("exponentials", x -> x.exp().mul(x.tanh()).add(x.sigmoid()).add(x.erf())),
        named("activations", x -> Activations.gelu(x).add(Activations.softplus(x))),
        named("softmax", x -> x.softmax(1).mul(x.logSoftmax(1))),
        named("logSumExp", x -> x.logSumExp(1)),
        named("moments", x -> x.std(1).add(x.var(1)).add(x.max(1))),
        named("products", x -> x.prod(1).add(x.cumulativeProd(1).sum(1))),
        named("norms", x -> Linalg.vectorNorm(x, 2, 1).add(Linalg.vectorNorm(x, 3, 1))),
        named("layerNorm", x -> Norms.layerNorm(x, x.get("0"), x.get("0")).square()),
        named("rmsNorm", x -> Norms.rmsNorm(x, x.get("0"))),
        named("crossEntropy", x -> Losses.crossEntropy(x, x.softmax(1), Reduction.NONE)),
        named("matmul", x -> x.matmul(x.get("0").reshape(4, 1).mul(ones(x.dtype(), 3)))),
        named("einsum", x -> einsum("ij,ij,j->i", x, x, x.get("0"))),
        named(
            "conv1d",
            x -> Nn.conv1d(x.expandDims(2), x.get("0, :2").reshape(2, 1, 1), Padding.SAME)),
        named("det", x -> Linalg.det(matrices(x))),
        named("slogdet", x -> Linalg.slogdet(x.reshape(-1, 2, 2)).logAbsDet()));
  }

  private static Tensor matrices(Tensor x) {
    return x.reshape(-1, 2, 2).add(eye(x.dtype(), 2));
  }

  /** The gradient must be that of the first row alone, and 0 for all the others. */
  @ParameterizedTest
  @MethodSource("rowWise")
  void anUnusedRowPassesNothingBack(UnaryOperator<Tensor> call) {
    for (DType type : List.of(FLOAT32, FLOAT64)) {
      Tensor used = tensor(0.2, 0.7, 0.4, 0.5).reshape(1, 4).cast(type);
      Tensor unused = tensor(TROUBLE).expandDims(1).broadcastTo(TROUBLE.length, 4).cast(type);
      Function<Tensor, Tensor> gradient = grad((Tensor x) -> call.apply(x).get("0").sum());
      Tensor expected = concat(List.of(gradient.apply(used), zerosLike(unused)), 0);
      Tensor all = concat(List.of(used, unused), 0);

      assertThat(expected.isFinite().all().item()).isEqualTo(1);
      Expect.close(expected, gradient.apply(all), "eager");
      Expect.close(expected, jit(gradient).apply(all), "compiled");
      Expect.close(expected, vmap(gradient).apply(all.expandDims(0)).get("0"), "mapped");
    }
  }

  static Stream<Case> guarded() {
    return Stream.of(
        new Case(
            "a guarded root",
            tensor(-1.0, 0.0, 4.0),
            a -> grad(x -> where(x.gt(0), x.sqrt(), 0).sum(), a),
            0,
            0,
            0.25),
        new Case(
            "entropy",
            tensor(0.0, 1.0),
            a -> grad(p -> where(p.gt(0), p.mul(p.log()), 0).sum(), a),
            0,
            1),
        new Case(
            "a guarded division",
            zeros(FLOAT64, 2),
            a -> grad(UnusedValuesTest::normalised, a),
            1,
            1),
        new Case(
            "a fit with a missing target",
            tensor(1.0),
            a -> grad(w -> w.mul(tensor(1.0, 2.0)).sub(tensor(NaN, 1.0)).square().nanSum(), a),
            4));
  }

  private static Tensor normalised(Tensor x) {
    Tensor length = x.square().sum().sqrt();
    return cond(length.gt(0), () -> x.div(length), () -> x).sum();
  }

  @ParameterizedTest
  @MethodSource("guarded")
  @Tag("full")
  void aGuardHoldsForTheGradientToo(Case guarded) {
    guarded.check();
    guarded.checkExported();
  }

  @Test
  void aConvolutionSkipsTheSamplesThatItsUsedOutputsDoNotSee() {
    Tensor signal = tensor(1.0, 2.0, 3.0, NaN);
    Tensor gradient = grad(taps -> convolve(signal, taps).get("1"), tensor(5.0, 7.0));
    Expect.exactly(gradient, FLOAT64, Shape.of(2), 2, 1);
  }

  @Test
  void anUnusedMatrixOfAStackMayBeDegenerate() {
    Tensor used = rng(1).standardNormal(3, 3).cast(FLOAT64);
    Tensor both = stack(List.of(used, zerosLike(used)), 0);
    List<UnaryOperator<Tensor>> calls =
        List.of(
            a -> Linalg.qr(a).q(),
            a -> Linalg.svd(a).u().square(),
            a -> Linalg.eigh(a).eigenvectors().square().cumulativeProd(-1),
            a -> Linalg.lu(a).l());
    for (UnaryOperator<Tensor> call : calls) {
      Tensor alone = grad(a -> call.apply(a).sum(), used);
      Tensor gradient = grad(a -> call.apply(a).get("0").sum(), both);
      Expect.close(stack(List.of(alone, zerosLike(alone)), 0), gradient, "" + calls.indexOf(call));
    }
  }

  @Test
  void aDirectionThatLeavesAnElementAloneIsNotTroubledByIt() {
    Tensor slope = jvp((Tensor x) -> x.sqrt().sum(), tensor(0.0, 4.0), tensor(0.0, 1.0)).tangent();
    assertThat(slope.item()).isEqualTo(0.25);
  }

  @Test
  void aValueThatIsUsedStillShows() {
    assertThat(grad(x -> x.sqrt().sum(), tensor(-1.0, 0.0)).toDoubleArray())
        .containsExactly(NaN, POSITIVE_INFINITY);
    Tensor lost = full(FLOAT64, Shape.of(2, 2), NaN);
    assertThat(grad(w -> lost.matmul(w).sum(), ones(FLOAT64, 2)).toDoubleArray())
        .containsExactly(NaN, NaN);
  }
}
