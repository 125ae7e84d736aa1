package dev.balboa;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The kernel of running maxima and minima, on single lines and across many. */
class RunningExtremesTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 3, 40})
  void aNanStaysAndZerosAreOrdered(int lines) {
    double nan = Double.NaN;
    Tensor x =
        tensor(new double[] {Double.NEGATIVE_INFINITY, -0.0, -1, 0, -0.0, 2, nan, 3})
            .expandDims(1)
            .tile(1, lines);
    double[] largest = {Double.NEGATIVE_INFINITY, -0.0, -0.0, 0, 0, 2, nan, nan};
    assertArrayEquals(largest, x.cumulativeMax(0).get(":, -1").toDoubleArray());
    assertArrayEquals(
        largest, x.neg().cast(FLOAT32).cumulativeMin(0).neg().get(":, 0").toDoubleArray());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 40})
  void integersKeepTheirWholeRange(int lines) {
    Tensor x =
        tensor(new long[] {Long.MIN_VALUE, -1, Long.MAX_VALUE - 1, 0}).expandDims(1).tile(1, lines);
    assertThat(x.cumulativeMax(0).get(":, 0").toLongArray())
        .containsExactly(Long.MIN_VALUE, -1, Long.MAX_VALUE - 1, Long.MAX_VALUE - 1);
    assertThat(x.bitCast(DType.UINT64).cumulativeMax(0).bitCast(INT64).get(":, 0").toLongArray())
        .containsExactly(Long.MIN_VALUE, -1, -1, -1);
  }
}
