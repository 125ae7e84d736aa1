package dev.balboa.metrics;

import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.List;

/** The sums that several metrics share. */
final class Sums {
  /** The shape of a numerator with its denominator. */
  static final Shape FRACTION = Shape.vector(2);

  private Sums() {}

  /** Sums a numerator's terms and a denominator's. */
  static Tensor fraction(Tensor above, Tensor below) {
    return stack(List.of(above.sum(), below.sum()), 0);
  }

  /** Returns the value of a {@link #fraction}. */
  static Tensor quotient(Tensor fraction) {
    return quotient(fraction.get(Index.at(0)), fraction.get(Index.at(1)));
  }

  /** Divides, but gives 0 where the denominator is 0 or less. */
  static Tensor quotient(Tensor above, Tensor below) {
    Tensor isEmpty = below.le(0);
    return where(isEmpty, 0, above.div(where(isEmpty, 1, below)));
  }

  /** Adds each float64 weight to the cell of a matrix that its row and column name. */
  static Tensor table(Tensor row, Tensor column, Tensor weights, Size rows, Size columns) {
    Tensor cells = row.mul(columns.tensor()).add(column).flatten();
    Tensor empty = zeros(FLOAT64, Sizes.vector(List.of(rows.times(columns))));
    return Scatter.ADD
        .call(empty, cells, weights.flatten())
        .reshape(Sizes.vector(List.of(rows, columns)));
  }
}
