package dev.balboa.numerics;

import static dev.balboa.Balboa.rng;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.balboa.DType;
import dev.balboa.Tensor;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Reductions down the columns of a large matrix, which read several of its rows at a time. */
@Tag("kernels")
class LongRowsTest {
  /** Neither is a multiple of a vector, a block or the rows that are read together. */
  private static final int ROWS = 1043;

  private static final int COLUMNS = 8101;

  @ParameterizedTest
  @EnumSource(names = {"INT8", "FLOAT32"})
  void maximaAreThoseOfAPlainLoop(DType type) {
    Tensor matrix = rng(1).standardNormal(ROWS, COLUMNS).mul(20).cast(type);
    assertArrayEquals(folded(matrix, Math::max), matrix.max(0).toDoubleArray());
  }

  @ParameterizedTest
  @EnumSource(names = {"BOOL", "INT32", "FLOAT64"})
  void sumsOfWholeNumbersAreExact(DType type) {
    Tensor matrix = wholeNumbers(2, ROWS, COLUMNS).cast(type);
    assertArrayEquals(folded(matrix, Double::sum), matrix.sum(0).toDoubleArray(), 0);
  }

  @ParameterizedTest
  @EnumSource(names = {"BFLOAT16", "FLOAT32", "FLOAT64"})
  void aVectorWeighsEachRow(DType type) {
    Tensor matrix = wholeNumbers(3, ROWS, COLUMNS);
    Tensor weights = wholeNumbers(4, ROWS, 1);
    Tensor vector = weights.reshape(ROWS);
    assertArrayEquals(
        folded(matrix.mul(weights), Double::sum),
        vector.matmul(matrix.cast(type)).toDoubleArray(),
        0);
  }

  @Test
  void aColumnRoundsAlikeAmongFewOrMany() {
    Tensor matrix = rng(5).standardNormal(ROWS, COLUMNS);
    assertArrayEquals(
        matrix.get(":, :100").sum(0).toDoubleArray(), matrix.sum(0).get(":100").toDoubleArray());
  }

  private static Tensor wholeNumbers(long seed, long... sizes) {
    return rng(seed).standardNormal(sizes).mul(3).floor();
  }

  private static double[] folded(Tensor matrix, DoubleBinaryOperator combine) {
    double[] elements = matrix.toDoubleArray();
    double[] totals = Arrays.copyOf(elements, COLUMNS);
    for (int i = COLUMNS; i < elements.length; i++) {
      totals[i % COLUMNS] = combine.applyAsDouble(totals[i % COLUMNS], elements[i]);
    }
    return totals;
  }
}
