package dev.balboa;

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

import dev.balboa.testing.Expect;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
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
}
