package dev.balboa.jit;

import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.tensor;

import dev.balboa.Scanned;
import dev.balboa.Tensor;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** Two common uses of {@code scan}. */
final class Scans {
  private Scans() {}

  /** Stacks a function of each row. */
  static Tensor eachRow(UnaryOperator<Tensor> step, Tensor rows) {
    return scan((Tensor none, Tensor row) -> new Scanned<>(none, step.apply(row)), tensor(0), rows)
        .output();
  }

  /** Stacks the state after each row. */
  static Tensor states(BinaryOperator<Tensor> step, Tensor start, Tensor rows) {
    return scan(
            (Tensor state, Tensor row) -> {
              Tensor next = step.apply(state, row);
              return new Scanned<>(next, next);
            },
            start,
            rows)
        .output();
  }
}
