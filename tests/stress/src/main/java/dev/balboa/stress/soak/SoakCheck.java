package dev.balboa.stress.soak;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.function.IntToDoubleFunction;

/** Compares results with values that plain Java has worked out in doubles. */
final class SoakCheck {
  /** Some tens of float32 roundings, at the size of the terms. */
  private static final double TOLERANCE = 1e-5;

  /** A result may have more elements than there is time to work out. */
  private static final int MOST_ELEMENTS = 500;

  /** The right value of each element. */
  @FunctionalInterface
  interface Expected {
    double at(int row, int column);
  }

  private SoakCheck() {}

  /**
   * Checks a matrix's shape, that no element is NaN, and the values of evenly spread elements that
   * include the first and the last.
   *
   * @param terms how many terms of about 1 were added for each element
   */
  static void matrix(Tensor actual, int rows, int columns, int terms, Expected expected) {
    if (!actual.shape().equals(Shape.of(rows, columns)) || actual.isNan().any().getBoolean()) {
      throw new AssertionError(
          "expected %s by %s numbers, not %s".formatted(rows, columns, actual));
    }
    long last = (long) rows * columns - 1;
    long steps = Math.clamp(last, 1, MOST_ELEMENTS);
    for (long step = 0; step <= steps; step++) {
      int row = (int) (last * step / steps / columns);
      int column = (int) (last * step / steps % columns);
      double right = expected.at(row, column);
      double found = actual.getDouble(row, column);
      if (!(Math.abs(found - right) <= TOLERANCE * (Math.sqrt(terms) + Math.abs(right)))) {
        throw new AssertionError(
            "element %s, %s of %s is %s, not %s"
                .formatted(row, column, actual.shape(), found, right));
      }
    }
  }

  static double sum(int count, IntToDoubleFunction term) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
      sum += term.applyAsDouble(i);
    }
    return sum;
  }
}
