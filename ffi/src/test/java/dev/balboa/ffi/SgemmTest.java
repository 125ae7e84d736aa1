package dev.balboa.ffi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@NeedsOneDnn
class SgemmTest {
  /** A matrix whose rows are stored with a gap between them. */
  private static final class Matrix {
    final boolean transposed;
    final int stride;
    final float[] values;

    Matrix(Random random, int rows, int columns, boolean transposed) {
      this.transposed = transposed;
      stride = (transposed ? rows : columns) + random.nextInt(3);
      values = Blocks.wholeNumbers(random, (long) (transposed ? columns : rows) * stride);
    }

    int index(int row, int column) {
      return transposed ? column * stride + row : row * stride + column;
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("balboa.test.shapes", 300));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void matchesItsDefinitionWithNonFiniteValuesToo(int seed) {
    Random random = new Random(seed * 7919L);
    int[] sizes = {1, 2, 3, 16, 17, 70};
    int m = sizes[random.nextInt(sizes.length)];
    int n = sizes[random.nextInt(sizes.length)];
    int k = sizes[random.nextInt(sizes.length)];
    Matrix a = new Matrix(random, m, k, random.nextBoolean());
    Matrix b = new Matrix(random, k, n, random.nextBoolean());
    Matrix c = new Matrix(random, m, n, false);
    float beta = (float) random.nextInt(3);
    if (seed % 3 == 0) {
      a.values[random.nextInt(a.values.length)] = Float.POSITIVE_INFINITY;
      b.values[random.nextInt(b.values.length)] = Float.NaN;
    }
    if (beta == 0) {
      Arrays.fill(c.values, Float.NaN);
    }
    float[] expected = c.values.clone();
    for (int i = 0; i < m; i++) {
      for (int j = 0; j < n; j++) {
        float sum = beta == 0 ? 0 : beta * c.values[c.index(i, j)];
        for (int p = 0; p < k; p++) {
          sum += a.values[a.index(i, p)] * b.values[b.index(p, j)];
        }
        expected[c.index(i, j)] = sum;
      }
    }
    try (Blocks blocks = new Blocks()) {
      long result = blocks.of(c.values);
      OneDnn.sgemm(
          a.transposed,
          b.transposed,
          m,
          n,
          k,
          blocks.of(a.values),
          a.stride,
          blocks.of(b.values),
          b.stride,
          beta,
          result,
          c.stride);
      assertThat(withoutNegativeZero(Blocks.read(result, expected.length)))
          .isEqualTo(withoutNegativeZero(expected));
    }
  }

  private static double[] withoutNegativeZero(float[] values) {
    return IntStream.range(0, values.length).mapToDouble(i -> values[i] + 0.0).toArray();
  }

  @Test
  void aRefusalBecomesAnExceptionOnVirtualThreadsToo() {
    try (Blocks blocks = new Blocks();
        ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor()) {
      long x = blocks.floats(4);
      Runnable shortRows = () -> OneDnn.sgemm(false, false, 2, 2, 2, x, 1, x, 2, 0, x, 2);
      assertThatThrownBy(shortRows::run)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("invalid_arguments");
      assertThatThrownBy(virtual.submit(shortRows)::get)
          .cause()
          .hasMessageContaining("invalid_arguments");
    }
  }
}
