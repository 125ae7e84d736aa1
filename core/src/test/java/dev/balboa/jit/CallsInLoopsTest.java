package dev.balboa.jit;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.convolve;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.jit.Scans.eachRow;
import static dev.balboa.jit.Scans.states;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.balboa.Compiled;
import dev.balboa.ConvolveMode;
import dev.balboa.DType;
import dev.balboa.Order;
import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.linalg.Linalg;
import dev.balboa.nn.BatchStats;
import dev.balboa.nn.Norms;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Norms, sorts, searches, scatters, products and draws within a small loop. The short sizes are
 * unrolled, and the long ones are bound to the frame.
 */
@Tag("kernels")
class CallsInLoopsTest {
  private static Tensor looped(UnaryOperator<Tensor> step, Tensor rows) {
    Compiled<Tensor, Tensor> compiled = jit((Tensor x) -> eachRow(step, x));
    assertThat(compiled.plan(rows)).containsPattern("in a frame|as one method");
    return compiled.apply(rows);
  }

  /** Elements of 1 and 3, times any scale, standardise to -1 and 1, and their mean square is 5. */
  @ParameterizedTest
  @CsvSource({"FLOAT32, 4, 1e37", "FLOAT32, 200, 1e37", "FLOAT64, 4, 1e307", "FLOAT64, 200, 1e307"})
  void normsAreRightAtAnyScale(DType type, int length, double huge) {
    Tensor signs = arange(length).remainder(2).mul(2).sub(1).cast(type);
    Tensor scales = tensor(new double[] {1, huge, 1 / huge, 7}).cast(type).reshape(4, 1);
    Tensor rows = scales.mul(signs.add(2));
    Tensor gain = arange(1, length + 1).cast(type);

    Expect.close(
        signs.mul(gain).add(5).broadcastTo(rows.shape()),
        looped(x -> Norms.layerNorm(x, gain, ones(type, length).mul(5), 0), rows),
        "layerNorm");
    Expect.close(
        signs.add(2).mul(gain).div(Math.sqrt(5)).broadcastTo(rows.shape()),
        looped(x -> Norms.rmsNorm(x, gain, 0), rows),
        "rmsNorm");
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 100})
  void aFlatRowNormalisesToItsOffset(int length) {
    Tensor rows = tensor(new float[] {0, 0.1f, 1e9f, -3e38f}).reshape(4, 1, 1).mul(ones(2, length));

    Expect.within(0, rows, looped(x -> Norms.layerNorm(x, x.get("0"), x.get("1")), rows));
  }

  @Test
  void manyDeviationsAreCheckedInEachIteration() {
    Tensor scales =
        tensor(new float[] {1, 1e30f, 2, 1e-30f}).reshape(4, 1).mul(arange(1, 201).cast(FLOAT32));
    Tensor rows = stack(List.of(scales, scales.mul(3)), 1);

    Expect.within(1e-6, ones(4, 200), looped(x -> x.std(0), rows).div(scales));
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 150})
  void batchNormSeesEachIterationsStatistics(int channels) {
    Tensor rows = rng(1).standardNormal(FLOAT64, 5, 2, channels);
    Tensor one = ones(FLOAT64, channels);
    Tensor first = rows.get(":, :1");

    Expect.within(
        1e-14,
        rows.sub(first).mul(3).div(2).add(1),
        looped(
            x -> Norms.batchNorm(x, one.mul(3), one, new BatchStats(x.get("0"), one.mul(4)), 0),
            rows));
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64"})
  void sortsKeepTiesInOrderAndPutNanLast(DType type) {
    Tensor rows =
        tensor(
                new double[][] {
                  {3, 1, 3, 1}, {NaN, 2, POSITIVE_INFINITY, -1}, {0.0, -0.0, -2, 0.0}, {4, 3, 2, 1}
                })
            .cast(type);
    Tensor order = tensor(new long[][] {{1, 3, 0, 2}, {3, 1, 2, 0}, {2, 0, 1, 3}, {3, 2, 1, 0}});
    Tensor descending =
        tensor(new long[][] {{0, 2, 1, 3}, {0, 2, 1, 3}, {0, 1, 3, 2}, {0, 1, 2, 3}});

    Expect.within(0, order, looped(Tensor::argsort, rows));
    Expect.within(0, descending, looped(x -> x.argsort(-1, Order.DESCENDING), rows));
    Expect.close(rows.takeAlongAxis(order, 1).add(0), looped(Tensor::sort, rows).add(0), "sort");
  }

  @ParameterizedTest
  @EnumSource(names = {"BOOL", "INT8", "UINT32", "INT64", "FLOAT16", "FLOAT32", "FLOAT64"})
  void aSearchFindsTheFirstOfEqualExtremes(DType type) {
    Tensor starts = rng(2).integers(1, 90, Shape.of(5, 3, 1));
    Tensor rows = arange(100).ge(starts).cast(type);
    Tensor expected = starts.squeeze(2);

    Expect.within(0, expected, looped(x -> x.argmax(1), rows));
    Expect.within(0, expected, looped(x -> x.transpose().argmax(0), rows));
    Expect.within(0, expected.neg().add(100), looped(x -> x.flip(1).argmin(1), rows));
  }

  @Test
  void aSearchFindsTheFirstNan() {
    Tensor starts = tensor(new long[] {0, 17, 299, 64});
    Tensor rows = starts.expandDims(1).sub(arange(300)).sub(0.5).cast(FLOAT32).sqrt();

    Expect.within(0, starts, looped(x -> x.argmax(0), rows));
    Expect.within(0, starts, looped(x -> x.argmin(0), rows));
  }

  @Test
  void eachLineIsPickedFromByItsOwnIndices() {
    Tensor table = arange(6).reshape(2, 3).mul(10);
    Tensor indices = tensor(new long[] {0, 2, -1, 1, 1, 1, -3, 0}).reshape(2, 2, 2).tile(2, 1, 1);
    UnaryOperator<Tensor> pick = i -> table.takeAlongAxis(i, 1);

    Expect.within(
        0,
        tensor(new long[] {0, 20, 50, 40, 10, 10, 30, 30}).reshape(2, 2, 2).tile(2, 1, 1),
        looped(pick, indices));
    assertThatThrownBy(() -> looped(pick, indices.add(1)))
        .hasMessageContaining("index 3 is out of range");
  }

  /** Half the squared differences of neighbours have the negated second difference as gradient. */
  @ParameterizedTest
  @CsvSource({"FLOAT32, 6", "FLOAT64, 300", "FLOAT16, 300"})
  void gradientsOfSlicesAddUp(DType type, int length) {
    Tensor rows = rng(3).integers(-9, 9, Shape.of(5, length)).cast(type);
    Tensor steps = rows.get(":, 1:").sub(rows.get(":, :-1")).pad(new long[][] {{0, 0}, {1, 1}});

    Expect.within(
        0,
        steps.get(":, :-1").sub(steps.get(":, 1:")),
        looped(
            x -> grad((Tensor y) -> y.get(":0:-1").sub(y.get("-2::-1")).square().sum().div(2), x),
            rows));
  }

  @ParameterizedTest
  @CsvSource({"FLOAT32, 1e20", "FLOAT64, 1e200"})
  void determinantsKeepTheirSignsAndTheirLogarithms(DType type, double huge) {
    Tensor mixed = tensor(new double[][] {{0, 2, 1}, {1, 1, 0}, {3, 0, 4}}).cast(type);
    Tensor flat = tensor(new double[][] {{1, 2, 3}, {2, 4, 6}, {0, 1, 1}}).cast(type);
    Tensor rows = stack(List.of(mixed, mixed.flip(0), flat, eye(type, 3).mul(-huge)), 0);

    Expect.near(looped(Linalg::det, rows).get(":3"), 1e-6, -11, 11, 0);
    Expect.near(looped(x -> Linalg.slogdet(x).sign(), rows), 0, -1, 1, 0, -1);
    Expect.close(
        tensor(new double[] {Math.log(11), Math.log(11), -POSITIVE_INFINITY, 3 * Math.log(huge)})
            .cast(type),
        looped(x -> Linalg.slogdet(x).logAbsDet(), rows),
        "logarithms");
  }

  @ParameterizedTest
  @CsvSource({"FLOAT32, 2", "FLOAT64, 2", "FLOAT32, 13", "FLOAT64, 13"})
  void stacksOfProductsBroadcast(DType type, int side) {
    Tensor rows = rng(4).integers(-3, 4, Shape.of(5, 2, 1, side, side + 1)).cast(type);
    Tensor fixed = rng(5).integers(-3, 4, Shape.of(3, side + 2, side + 1)).cast(type);
    Tensor expected = rows.expandDims(-2).mul(fixed.expandDims(-3)).sum(-1);

    Expect.within(0, expected, looped(x -> x.matmul(fixed.swapAxes(1, 2)), rows));
    Expect.within(0, expected.swapAxes(-1, -2), looped(x -> fixed.matmul(x.swapAxes(2, 3)), rows));
    Expect.within(
        0, expected.get(":, :, :1"), looped(x -> x.matmul(fixed.get("0").transpose()), rows));
  }

  /** The expected values are NumPy's. */
  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64"})
  void aShortFilterSlidesAlongEachRow(DType type) {
    Tensor filter = tensor(new double[] {1, 10, 100}).cast(type);
    Tensor scales = arange(1, 5).cast(type).reshape(4, 1);
    Tensor rows = scales.mul(arange(1, 5).cast(type));

    Expect.within(
        0,
        scales.mul(tensor(new int[] {1, 12, 123, 234, 340, 400}).cast(type)),
        looped(x -> convolve(x, filter), rows));
    Expect.within(
        0,
        scales.mul(tensor(new int[] {123, 234}).cast(type)),
        looped(x -> convolve(filter, x, ConvolveMode.VALID), rows));
    Expect.within(
        0,
        scales.mul(tensor(new int[] {7, 5, 3}).cast(type)),
        looped(x -> grad((Tensor f) -> convolve(x, f, ConvolveMode.VALID).sum(), filter), rows));
  }

  @ParameterizedTest
  @EnumSource(names = {"INT8", "UINT32", "INT64", "FLOAT16", "FLOAT32", "FLOAT64"})
  void repeatedIndicesAreScatteredInOrder(DType type) {
    Tensor table = ones(type, 3);
    Tensor values = tensor(new int[] {2, 3, 0}).cast(type);
    Tensor indices = tensor(new long[][] {{0, 0, 2}, {-1, 1, 2}, {1, -2, 0}});

    Expect.within(
        0,
        tensor(new int[][] {{3, 1, 0}, {1, 3, 0}, {0, 3, 1}}).cast(type),
        looped(i -> table.at(i).set(values), indices));
    Expect.within(
        0,
        tensor(new int[][] {{6, 1, 1}, {1, 4, 3}, {1, 6, 1}}).cast(type),
        looped(i -> table.at(i).add(values), indices));
    assertThatThrownBy(() -> looped(i -> table.at(i).set(values), indices.add(1)))
        .hasMessageContaining("index 3 is out of range");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3, 6, 40})
  void drawsHaveTheBitsOfEagerOnes(int count) {
    long[] sizes = count == 0 ? new long[0] : new long[] {count};
    List<Function<Rng, Tensor>> draws =
        List.of(
            random -> random.random(FLOAT32, sizes),
            random -> random.random(FLOAT64, sizes),
            random -> random.standardNormal(FLOAT32, sizes),
            random -> random.standardNormal(FLOAT64, sizes),
            random -> random.integers(-5, 1000, Shape.of(sizes)),
            random -> random.integers(0, Long.MAX_VALUE, Shape.of(sizes)));

    for (Function<Rng, Tensor> draw : draws) {
      Rng eager = rng(-7);
      Rng compiled = rng(-7);
      Tensor expected = eachRow(_ -> draw.apply(eager), zeros(50));

      assertThat(looped(_ -> draw.apply(compiled), zeros(50)).eq(expected).all().item())
          .isEqualTo(1);
      Expect.within(0, eager.random(2), compiled.random(2));
    }
  }

  @Test
  void aMetropolisChainIsOneMethodAndHasItsTargetsMoments() {
    Rng random = rng(6);
    BinaryOperator<Tensor> step =
        (x, _) -> {
          Tensor next = x.add(random.standardNormal(FLOAT64).mul(2));
          Tensor odds = x.square().sub(next.square()).div(2);
          return where(random.random(FLOAT64).log().lt(odds), next, x);
        };
    var chain = jit((Tensor steps) -> states(step, zeros(FLOAT64), steps));
    Tensor steps = zeros(100_000);

    assertThat(chain.plan(steps)).contains("as one method");
    Tensor samples = chain.apply(steps);
    assertThat(samples.mean().item()).isCloseTo(0, within(0.05));
    assertThat(samples.std().item()).isCloseTo(1, within(0.05));
  }

  @Test
  void emptyStacksAndRowsGiveEmptyResults() {
    Tensor rows = zeros(5, 0, 3, 3);

    for (UnaryOperator<Tensor> step :
        List.<UnaryOperator<Tensor>>of(
            x -> x.matmul(x),
            x -> Norms.layerNorm(x, ones(3), ones(3)),
            x -> x.sub(x.std(-1).expandDims(-1)),
            x -> x.sub(x.argmax(-1).expandDims(-1)))) {
      assertThat(looped(step, rows).shape()).isEqualTo(rows.shape());
    }
  }
}
