package dev.balboa.internal.cpu.linalg;

import java.util.Comparator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/** Moves matrices into EJML, and orders the values that come back. */
public final class EjmlMatrices {
  /** The longest side of a square matrix, which EJML holds in one Java array. */
  public static final int LARGEST_SIZE = 46_340;

  /**
   * Up to this side, EJML is done before LAPACK's steps have been set up: {@code bench --calls
   * batch}, on an AMD Zen 5.
   */
  static final int LARGEST_QUICKER = 16;

  private EjmlMatrices() {}

  /** Returns a copy, times a power of two. */
  static DMatrixRMaj scaled(MatrixView a, int exponent) {
    DMatrixRMaj matrix = new DMatrixRMaj((int) a.rows(), (int) a.columns());
    for (int row = 0; row < a.rows(); row++) {
      for (int column = 0; column < a.columns(); column++) {
        matrix.set(row, column, Math.scalb(a.get(row, column), exponent));
      }
    }
    return matrix;
  }

  static int[] ascending(int count, IntToDoubleFunction key) {
    return IntStream.range(0, count)
        .boxed()
        .sorted(Comparator.comparingDouble(key::applyAsDouble))
        .mapToInt(Integer::intValue)
        .toArray();
  }
}
