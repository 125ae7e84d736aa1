package dev.balboa.numerics;

import static dev.balboa.Balboa.corrcoef;
import static dev.balboa.Balboa.cov;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.linalg.Linalg;
import dev.balboa.nn.Activations;
import dev.balboa.nn.BatchStats;
import dev.balboa.nn.Gradients;
import dev.balboa.nn.Losses;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Norms;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Results that a type holds, of values whose squares, sums or exponentials it does not. */
class ExtremeValuesTest {
  static Stream<Case> cases() {
    return Stream.of(
            ofAnyScale(FLOAT16, 0x1p12),
            ofAnyScale(FLOAT32, 0x1p100),
            ofAnyScale(FLOAT32, 0x1p-100),
            ofAnyScale(FLOAT64, 0x1p900),
            ofAnyScale(FLOAT64, 0x1p-900),
            ofLarge(FLOAT16, 0x1p12),
            ofLarge(FLOAT32, 0x1p100),
            ofLarge(FLOAT64, 0x1p900),
            ofLargest(FLOAT32),
            ofLargest(FLOAT64),
            ofLargeMean())
        .flatMap(List::stream);
  }

  private static List<Case> ofAnyScale(DType type, double unit) {
    Tensor x = tensor(3 * unit, -4 * unit).cast(type);
    return List.of(
        new Case("norm", x, Linalg::norm, 5 * unit),
        new Case("globalNorm", x, Gradients::globalNorm, 5 * unit),
        new Case("std", x, Tensor::std, 3.5 * unit),
        new Case("nanStd", x.pad(new long[][] {{0, 1}}, NaN), Tensor::nanStd, 3.5 * unit),
        new Case("std's gradient", x, a -> grad(Tensor::std, a), 0.5, -0.5),
        new Case("corrcoef", x, a -> corrcoef(stack(List.of(a, a.neg()), 0)), 1, -1, -1, 1));
  }

  private static List<Case> ofLarge(DType type, double unit) {
    Tensor x = tensor(3 * unit, -4 * unit).cast(type);
    double largest = type.finfo().max();
    Tensor top = tensor(largest).cast(type).broadcastTo(4);
    Tensor one = ones(type, 2);
    Tensor zero = zeros(type, 2);
    BatchStats stats = new BatchStats(zeros(2), ones(2));
    double rms = Math.sqrt(12.5);
    return List.of(
        new Case("mean", top, a -> a.neg().mean(), -largest),
        new Case("var", top, Tensor::var, 0),
        new Case("clipByGlobalNorm", x, a -> Gradients.clipByGlobalNorm(a, 5), 3, -4),
        new Case("layerNorm", x, a -> Norms.layerNorm(a, one, zero), 1, -1),
        new Case("rmsNorm", x, a -> Norms.rmsNorm(a, one), 3 / rms, -4 / rms),
        new Case(
            "rmsNorm's gradient",
            x,
            a -> grad(p -> Norms.rmsNorm(a, p).sum(), one),
            3 / rms,
            -4 / rms),
        new Case(
            "batchNormTraining",
            x,
            a -> Norms.batchNormTraining(a.expandDims(1).mul(one), one, zero, stats).output(),
            1,
            1,
            -1,
            -1),
        new Case("logSoftmax", x, a -> a.logSoftmax(0), 0, -7 * unit),
        new Case("logSumExp", x, Tensor::logSumExp, 3 * unit),
        new Case(
            "crossEntropy's gradient",
            x,
            a -> grad(p -> Losses.crossEntropy(p, tensor(1)), a),
            1,
            -1),
        new Case("softplus's gradient", x, a -> grad(p -> Activations.softplus(p).sum(), a), 1, 0));
  }

  /** Here even a sum or a difference of two elements overflows. */
  private static List<Case> ofLargest(DType type) {
    double top = type.finfo().max();
    double root = Math.sqrt(top);
    Tensor same = tensor(top).cast(type).broadcastTo(4).copy();
    Tensor apart = tensor(top, -top, -top, -top).cast(type);
    Tensor lone = tensor(1.5 * root, 0, 0, 0).cast(type);
    Tensor one = ones(type, 4);
    Tensor zero = zeros(type, 4);
    BatchStats stats = new BatchStats(zeros(1), ones(1));
    double[] standard = {Math.sqrt(3), -1 / Math.sqrt(3), -1 / Math.sqrt(3), -1 / Math.sqrt(3)};
    return List.of(
        new Case("cov", lone, a -> cov(a), 0.5625 * top),
        new Case("avgPool1d", same, a -> Nn.avgPool1d(a.reshape(1, 4, 1), 2), top, top),
        new Case("globalAvgPool", same, a -> Nn.globalAvgPool(a.reshape(1, 2, 2, 1)), top),
        new Case("nanMean", same, Tensor::nanMean, top),
        new Case("nanVar", same, Tensor::nanVar, 0),
        new Case("nanStd", apart, Tensor::nanStd, Math.sqrt(0.75) * top),
        new Case("std", apart, Tensor::std, Math.sqrt(0.75) * top),
        new Case("layerNorm", apart, a -> Norms.layerNorm(a, one, zero), standard),
        new Case(
            "batchNormTraining",
            apart,
            a ->
                Norms.batchNormTraining(a.expandDims(1), one.get(":1"), zero.get(":1"), stats)
                    .output(),
            standard),
        new Case("meanSquaredError", lone, a -> Losses.meanSquaredError(a, zero), 0.5625 * top),
        new Case("meanAbsoluteError", apart, a -> Losses.meanAbsoluteError(a, same.neg()), top / 2),
        new Case("huber", apart, a -> Losses.huber(a, same.neg(), 1), top / 2),
        new Case("clipByGlobalNorm", apart, a -> Gradients.clipByGlobalNorm(a, 2), 1, -1, -1, -1));
  }

  /** The mean of these neighbouring floats is none, so rounding it would double the variance. */
  private static List<Case> ofLargeMean() {
    Tensor x = tensor(0x1p24f, 0x1p24f + 2);
    return List.of(new Case("var", x, Tensor::var, 1), new Case("cov", x, a -> cov(a), 2));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void isRight(Case extreme) {
    extreme.check();
  }

  @Test
  void aClipMayShrinkByMoreThanFloat32Holds() {
    Tensor x = tensor(0x3p100f, -0x4p100f);
    new Case("clipByGlobalNorm", x, a -> Gradients.clipByGlobalNorm(a, 0x5p-60), 0x3p-60, -0x4p-60)
        .check();
  }

  @Test
  void oneExtremeRowAmongManyIsFound() {
    Tensor rows = tensor(3f, -4f).tile(300, 1).at("-1").mul(0x1p100);
    new Case("std", rows, a -> a.std(1).get("-2:"), 3.5, 3.5 * 0x1p100).check();
  }

  @Test
  void equalElementsHaveNoDeviationAndItHasNoSlope() {
    Tensor rows = tensor(new float[][] {{0, 0, 0}, {0.9f, 0.9f, 0.9f}});
    Expect.exactly(rows.std(1), FLOAT32, Shape.of(2), 0, 0);
    Expect.exactly(grad(Tensor::std, zeros(2)), FLOAT32, Shape.of(2), 0, 0);
  }

  @Test
  void onlyTheMeansThatOverflowAreTakenAgain() {
    double huge = 0x1p127;
    double tiny = 0x1p-140;
    Tensor rows =
        tensor(new double[][] {{huge, huge}, {tiny, tiny}, {POSITIVE_INFINITY, 1}, {NaN, 1}});
    for (long copies : new long[] {1, 200}) {
      Tensor means = rows.cast(FLOAT32).tile(copies, 1).mean(1).get("-4:");
      Expect.exactly(means, FLOAT32, Shape.of(4), huge, tiny, POSITIVE_INFINITY, NaN);
    }
  }
}
