package dev.balboa.numerics;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.balboa.DType;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.linalg.Linalg;
import dev.balboa.metrics.Metrics;
import dev.balboa.metrics.StreamingMetric;
import dev.balboa.nn.Losses;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Norms;
import dev.balboa.nn.Padding;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sums of so many equal terms that adding them one by one would be wrong in the third digit. */
class LongSumsTest {
  private static final long N = 1 << 17;

  static Stream<Case> cases() {
    return Stream.of(FLOAT32, FLOAT16).flatMap(type -> casesOf(type).stream());
  }

  private static List<Case> casesOf(DType type) {
    Tensor x = tensor(0.011).cast(type).broadcastTo(N).copy();
    double v = x.getDouble(0);
    Tensor one = ones(type, 1);
    Tensor ids = tensor(0L).broadcastTo(N);
    return List.of(
        new Case("strided sum", x, a -> a.get("::-2").sum(), v * N / 2),
        new Case("sum of columns", x, a -> a.reshape(-1, 2).sum(0), v * N / 2, v * N / 2),
        new Case("mean", x, a -> a.add(a.neg()).add(1).mean(), 1),
        new Case("cumulativeSum", x, a -> a.cumulativeSum().get("-1"), v * N),
        new Case("vecdot", x, a -> a.vecdot(a), v * v * N),
        new Case("matmul", x, a -> squared(a, a), v * v * N / 2),
        new Case("mixed matmul", x, a -> squared(a.cast(FLOAT32), a), v * v * N / 2),
        new Case("norm", x, Linalg::norm, v * Math.sqrt(N)),
        new Case("logSumExp", x, Tensor::logSumExp, v + Math.log(N)),
        new Case("loss", x, a -> Losses.meanAbsoluteError(a, a.neg()), 2 * v),
        new Case("avgPool", x, a -> Nn.avgPool1d(a.reshape(1, -1, 1), (int) N), v),
        new Case("rmsNorm", x, a -> Norms.rmsNorm(a, a, 1e-20).get("0"), v),
        new Case(
            "conv",
            x,
            a ->
                Nn.conv1d(
                        a.reshape(1, -1, 4).tile(2, 1, 1),
                        a.reshape(-1, 4, 1).tile(1, 1, 2),
                        Padding.VALID)
                    .get("1, 0, 1"),
            v * v * N),
        new Case("scatter", x, a -> zeros(type, 1).at(ids).add(a), v * N),
        new Case("take's gradient", x, a -> grad(p -> p.take(ids).mul(a).sum(), one), v * N),
        new Case("mul's gradient", x, a -> grad(p -> p.mul(a).sum(), one), v * N),
        new Case(
            "gradient among ties",
            x,
            a -> grad(p -> zeros(type, 1).at(ids).max(p).sum().mul(4096), a).get("0"),
            4096.0 / N));
  }

  private static Tensor squared(Tensor a, Tensor b) {
    return a.reshape(2, -1).matmul(b.reshape(-1, 2)).get("1, 1");
  }

  @ParameterizedTest
  @MethodSource("cases")
  void keepsItsDigits(Case sum) {
    sum.check();
  }

  /** Every other row goes to position 0, and each of the rest to a position of its own. */
  @ParameterizedTest
  @ValueSource(longs = {2, 20})
  void aScatterOfCrowdedAndLonePositionsLosesNoRow(long width) {
    Tensor places = arange(1500);
    Tensor ids = places.mul(places.remainder(2));
    Tensor rows = places.remainder(5).cast(FLOAT32).expandDims(1).mul(arange(width));
    Tensor start = ones(width, 1500);
    // Float64 holds these sums exactly, in any order.
    Tensor expected = start.cast(FLOAT64).transpose().at(ids).add(rows);
    UnaryOperator<Tensor> update = x -> x.mul(x).transpose().at(ids).add(rows);
    assertTrue(expected.arrayEqual(update.apply(start)));
    assertTrue(expected.arrayEqual(jit(update).apply(start)));
  }

  @Test
  void aSixteenBitParameterGetsTheSharesOfAllItsUses() {
    Tensor one = ones(BFLOAT16, 1);
    UnaryOperator<Tensor> manyUses =
        p -> Stream.generate(() -> p.cast(FLOAT32)).limit(512).reduce(Tensor::add).orElseThrow();
    assertEquals(512, grad(p -> manyUses.apply(p).sum(), one).item());
    UnaryOperator<Tensor> loop =
        p ->
            scan(
                    (Tensor sum, Tensor y) -> new Scanned<>(sum.add(p.mul(y).cast(FLOAT32)), y),
                    zeros(1),
                    one.broadcastTo(512))
                .state();
    new Case("a loop's gradient", one, a -> grad(p -> loop.apply(p).sum(), a), 512).check();
  }

  @Test
  void aStreamGoesOnCountingPastFloat32() {
    StreamingMetric<Tensor> mean = Metrics.mean().streaming();
    mean.update(tensor(0f), tensor(0x1p24f));
    mean.update(tensor(1f));
    assertEquals(1 / (0x1p24 + 1), mean.value().item());
  }
}
