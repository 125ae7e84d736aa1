package dev.balboa.linalg;

import static dev.balboa.Balboa.einsum;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.kernels.machine.Workers;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A few rows times a large matrix, which is read where it lies. */
@Tag("kernels")
class FewRowsTest {
  @ParameterizedTest
  @CsvSource({
    "FLOAT16, 3, 1031, 261",
    "FLOAT16, 1, 8221, 35",
    "BFLOAT16, 1, 1031, 261",
    "BFLOAT16, 5, 35, 16411",
    "BFLOAT16, 2, 8221, 35",
    "FLOAT64, 4, 261, 1031",
    "FLOAT32, 13, 523, 1031"
  })
  void productsOfWholeNumbersAreExact(DType type, int m, int k, int n) {
    Tensor a = wholeNumbers(0, k, m).cast(type == FLOAT64 ? FLOAT64 : FLOAT32).transpose();
    for (Tensor b : bothLayouts(wholeNumbers(1, k, n).cast(type))) {
      double[] expected = product(a, b);
      assertArrayEquals(expected, a.matmul(b).toDoubleArray(), 0);
      assertArrayEquals(
          expected, b.transpose().matmul(a.transpose()).transpose().toDoubleArray(), 0);
    }
  }

  /** The terms are taken in parts of 128, each of which is four streams of 32. */
  @ParameterizedTest
  @ValueSource(ints = {127, 128, 129, 160, 161, 191, 224, 255, 300})
  void oneRowOfHalvesTakesEveryTermOnce(int k) {
    Tensor a = wholeNumbers(6, 1, k);
    for (DType type : List.of(DType.FLOAT16, DType.BFLOAT16)) {
      for (Tensor b : bothLayouts(wholeNumbers(7, k, 290).cast(type))) {
        double[] expected = product(a, b);
        assertArrayEquals(expected, a.matmul(b).toDoubleArray(), 0);
        assertArrayEquals(
            tensor(expected).cast(type).toDoubleArray(), a.cast(type).matmul(b).toDoubleArray(), 0);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT16", "BFLOAT16"})
  void infinitiesAndNansReachTheirOwnColumnsAlone(DType type) {
    int k = 517;
    int n = 515;
    double[] elements = wholeNumbers(2, k, n).toDoubleArray();
    elements[3 * n + 7] = Double.POSITIVE_INFINITY;
    elements[300 * n + 100] = Double.NaN;
    elements[(k - 1) * n + 200] = Double.NEGATIVE_INFINITY;
    Tensor a = wholeNumbers(3, 3, k);
    for (Tensor b : bothLayouts(tensor(elements).reshape(k, n).cast(type))) {
      assertArrayEquals(product(a, b), a.matmul(b).toDoubleArray(), 0);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BFLOAT16", "FLOAT64"})
  void noBitDependsOnTheThreadCount(DType type) {
    Tensor a = rng(4).standardNormal(2, 520);
    int threads = Workers.count();
    try {
      for (Tensor b : bothLayouts(rng(5).standardNormal(520, 530).cast(type))) {
        Workers.setCount(1);
        double[] alone = a.matmul(b).toDoubleArray();
        Workers.setCount(7);
        assertArrayEquals(alone, a.matmul(b).toDoubleArray());
      }
    } finally {
      Workers.setCount(threads);
    }
  }

  /** Neither type can hold 2,049, so an intermediate sum that was rounded would give 0. */
  @ParameterizedTest
  @EnumSource(names = {"FLOAT16", "BFLOAT16"})
  void anEinsteinSumOfHalvesIsRoundedOnce(DType type) {
    Tensor rows = tensor(new double[][] {{2048, 1}, {2048, 0}}).cast(type);
    Tensor both = tensor(new double[] {1, 1}).cast(type);
    Tensor difference = tensor(new double[] {1, -1}).cast(type);
    double[] one = {1};
    assertArrayEquals(one, einsum("ij,j,i->", rows, both, difference).toDoubleArray());
    assertArrayEquals(one, einsum("ij,i->", rows, difference).toDoubleArray());
    assertArrayEquals(one, einsum("j,ij,i->", both, rows, difference).toDoubleArray());
    assertEquals(type, einsum("ij,j->i", rows, both).dtype());
  }

  private static List<Tensor> bothLayouts(Tensor matrix) {
    return List.of(matrix, matrix.transpose().copy().transpose());
  }

  private static Tensor wholeNumbers(long seed, long... sizes) {
    return rng(seed).standardNormal(sizes).mul(3).floor();
  }

  private static double[] product(Tensor a, Tensor b) {
    int k = (int) b.size(0);
    int n = (int) b.size(1);
    double[] left = a.toDoubleArray();
    double[] right = b.toDoubleArray();
    double[] sums = new double[(int) a.size(0) * n];
    Arrays.setAll(
        sums,
        at -> {
          double sum = 0;
          for (int i = 0; i < k; i++) {
            sum += left[at / n * k + i] * right[i * n + at % n];
          }
          return sum;
        });
    return sums;
  }
}
