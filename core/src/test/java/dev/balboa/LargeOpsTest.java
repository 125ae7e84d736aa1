package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.einsum;
import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Nn;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Sizes at which work is blocked and shared among threads, which the op table's are too small for.
 */
@Tag("kernels")
@Tag("full")
class LargeOpsTest {
  private final Rng random = rng(5);

  @ParameterizedTest
  @CsvSource({
    "1, 203, 150, 90",
    "1, 37, 301, 260",
    "3, 40, 33, 5000",
    "9, 17, 19, 23",
    "1, 1, 700, 300",
    "1, 700, 1, 300"
  })
  void productsOfViewsAreExactOnWholeNumbers(long batch, long m, long n, long k) {
    Tensor a = wholeNumbers(batch, m, k);
    Tensor b = wholeNumbers(batch, k, n);
    double[] expected;
    try (Tf tf = new Tf()) {
      expected =
          tf.read(tf.op("BatchMatMulV2", tf.constant(Values.of(a)), tf.constant(Values.of(b))))
              .data();
    }
    for (DType type : List.of(FLOAT32, FLOAT64, INT32)) {
      for (Tensor left : layouts(a.cast(type))) {
        for (Tensor right : layouts(b.cast(type))) {
          assertArrayEquals(expected, left.matmul(right).toDoubleArray(), 0);
        }
      }
    }
  }

  @Test
  void sortingAgreesWithAStableSortOfBoxes() {
    Tensor x = random.standardNormal(FLOAT64, 20_000).mul(1e-9).add(1).tile(2);
    double[] values = x.toDoubleArray();
    long[] order =
        IntStream.range(0, values.length)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> values[i]))
            .mapToLong(i -> i)
            .toArray();
    assertThat(x.argsort().toLongArray()).isEqualTo(order);
    Arrays.sort(values);
    assertThat(x.sort().toDoubleArray()).isEqualTo(values);
  }

  @Test
  void specialFunctionsKeepTheirDigitsOverTheirRange() {
    Tensor wide = linspace(FLOAT64, -9, 9, 1001).cast(FLOAT32);
    Tensor small = linspace(FLOAT64, -30, 0, 301).exp().mul(0.999).cast(FLOAT32);
    checkRelative("Erf", Tensor::erf, concat(List.of(wide, small), 0));
    checkRelative("Erfc", Tensor::erfc, wide);
    checkRelative("Expm1", Tensor::expm1, concat(List.of(wide.mul(9.85), small, small.neg()), 0));
    checkRelative("Log1p", Tensor::log1p, concat(List.of(wide.exp(), small, small.neg()), 0));
    checkRelative("Lgamma", Tensor::lgamma, concat(List.of(wide.exp(), small), 0));
    checkRelative("Asinh", Tensor::asinh, concat(List.of(wide.mul(9).exp(), small), 0));
    Tensor x = concat(List.of(wide.div(4), small), 0).cast(FLOAT64);
    assertThat(x.erf().erfinv().allClose(x, 1e-13, 0)).isTrue();
  }

  @Test
  void anEinsumOfAChainNeverBuildsTheOuterProduct() {
    Tensor vector = ones(FLOAT64, 1 << 20);
    Expect.exactly(
        einsum("i,j,i,j->", vector, vector, vector, vector), FLOAT64, Shape.scalar(), 0x1p40);
  }

  private static void checkRelative(String op, UnaryOperator<Tensor> ours, Tensor x) {
    try (Tf tf = new Tf()) {
      Tensor expected = tf.read(tf.op(op, tf.constant(Values.of(x)))).toTensor(FLOAT64);
      assertThat(ours.apply(x).allClose(expected, 6e-7, 0)).as(op + " in float32").isTrue();
      assertThat(ours.apply(x.cast(FLOAT64)).allClose(expected, 1e-13, 0))
          .as(op + " in float64")
          .isTrue();
    }
  }

  private Tensor wholeNumbers(long... sizes) {
    return random.standardNormal(FLOAT64, sizes).mul(3).round();
  }

  private static List<Tensor> layouts(Tensor x) {
    return List.of(x, x.matrixTranspose().copy().matrixTranspose(), x.flip().copy().flip());
  }

  @Test
  void sixteenBitOperandsGiveTheProductOfTheirValues() {
    long[][] all = {{1, 300, 530}, {530, 300, 1}, {3, 70, 2100}, {70, 300, 270}, {1030, 2, 5}};
    for (long[] sizes : all) {
      // Small integers, whose products and sums float32 holds exactly.
      Tensor a = arange(sizes[0] * sizes[1]).remainder(7).sub(3).reshape(sizes[0], sizes[1]);
      Tensor b = arange(sizes[1] * sizes[2]).remainder(11).sub(5).reshape(sizes[2], sizes[1]);
      double[] expected = a.matmul(b.transpose()).toDoubleArray();
      for (Tensor left : List.of(a.cast(DType.FLOAT32), a.cast(DType.FLOAT16))) {
        Tensor right = b.cast(DType.BFLOAT16).transpose();
        assertThat(left.matmul(right).dtype()).isEqualTo(DType.FLOAT32);
        assertThat(left.matmul(right).toDoubleArray()).isEqualTo(expected);
        assertThat(left.matmul(right.copy()).toDoubleArray()).isEqualTo(expected);
      }
    }
  }

  @Test
  void aSixteenBitWeightGetsAGradientOfItsOwnType() {
    Tensor x = Balboa.ones(3, 2);
    Tensor gradient =
        Balboa.grad((Tensor w) -> x.matmul(w).sum(), Balboa.ones(DType.BFLOAT16, 2, 2));
    Expect.exactly(gradient, DType.BFLOAT16, Shape.of(2, 2), 3, 3, 3, 3);
  }

  @Test
  void aVectorTimesHalvesMeetsEveryFloat16() {
    Tensor halves = arange(1 << 16).cast(DType.UINT16).bitCast(DType.FLOAT16);
    Tensor finite = Balboa.where(halves.isFinite(), halves, 0);
    for (Tensor values : List.of(finite, halves)) {
      for (int column : new int[] {0, 129}) {
        Tensor isChosen = arange(130).eq(column);
        Tensor weights = Balboa.where(isChosen, values.expandDims(1), 0);
        for (float factor : new float[] {3, 0x1p40f}) {
          Tensor vector = isChosen.cast(FLOAT32).mul(factor);
          float[] expected = values.cast(FLOAT32).mul(factor).add(0).toFloatArray();
          assertThat(vector.matmul(weights.transpose()).toFloatArray()).isEqualTo(expected);
          assertThat(vector.matmul(weights.transpose().copy()).toFloatArray()).isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void shortRowsTakeTheirBiasWhateverTheirNumber() {
    for (long columns : new long[] {2, 3, 12, 24, 57}) {
      Tensor places = arange(1003 * columns);
      Tensor sum = places.cast(DType.FLOAT32).reshape(-1, columns).add(arange(columns));
      assertThat(sum.toLongArray()).isEqualTo(places.add(places.remainder(columns)).toLongArray());
    }
  }

  @Test
  void theThreadCountCanChangeAndNoSumDoes() {
    Tensor x = Balboa.rng(1).standardNormal(700, 3001);
    int before = Balboa.threadCount();
    double[] expected = x.softmax(-1).mul(x).sum(0).toDoubleArray();
    try {
      for (int count : new int[] {1, 5, 3}) {
        Balboa.setThreadCount(count);
        assertThat(x.softmax(-1).mul(x).sum(0).toDoubleArray()).isEqualTo(expected);
      }
    } finally {
      Balboa.setThreadCount(before);
    }
  }

  @Test
  void noConvolutionOfDoublesChangesWithTheThreadCount() {
    Tensor images = Balboa.rng(1).standardNormal(DType.FLOAT64, 7, 9, 9, 40);
    Tensor filter = Balboa.rng(2).standardNormal(DType.FLOAT64, 3, 3, 40, 13);
    Supplier<double[]> gradient =
        () ->
            Balboa.grad(
                    (Tensor x) -> Nn.conv2d(x, filter, ConvOptions.padded(1)).square().sum(),
                    images)
                .toDoubleArray();
    int before = Balboa.threadCount();
    double[] expected = gradient.get();
    try {
      for (int count : new int[] {1, 5, 3}) {
        Balboa.setThreadCount(count);
        assertThat(gradient.get()).isEqualTo(expected);
      }
    } finally {
      Balboa.setThreadCount(before);
    }
  }
}
