package dev.balboa.stress.soak;

import static dev.balboa.Balboa.tensor;

import dev.balboa.Tensor;
import java.util.random.RandomGenerator;

/** A float32 matrix, and the same values in a Java array to work out what is right from. */
final class SoakMatrix {
  final int rows;
  final int columns;
  final Tensor tensor;
  private final float[] values;
  private final boolean isTransposed;

  private SoakMatrix(int rows, int columns, float[] values, boolean isTransposed) {
    this.rows = rows;
    this.columns = columns;
    this.values = values;
    this.isTransposed = isTransposed;
    this.tensor =
        isTransposed
            ? tensor(values).reshape(columns, rows).transpose()
            : tensor(values).reshape(rows, columns);
  }

  /** Draws values from -1 to 1. One matrix in four is a transposed view. */
  static SoakMatrix draw(RandomGenerator random, int rows, int columns) {
    float[] values = new float[rows * columns];
    for (int i = 0; i < values.length; i++) {
      values[i] = 2 * random.nextFloat() - 1;
    }
    return new SoakMatrix(rows, columns, values, random.nextInt(4) == 0);
  }

  /** Draws a size from 1 to a limit, evenly in its logarithm. */
  static int size(RandomGenerator random, int most) {
    return (int) Math.pow(most + 1, random.nextDouble());
  }

  double get(int row, int column) {
    return values[isTransposed ? column * rows + row : row * columns + column];
  }

  /** Returns one element of the product with another matrix. */
  double times(SoakMatrix other, int row, int column) {
    return SoakCheck.sum(columns, k -> get(row, k) * other.get(k, column));
  }
}
