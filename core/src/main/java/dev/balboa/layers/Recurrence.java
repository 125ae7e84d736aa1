package dev.balboa.layers;

import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.zeros;

import dev.balboa.InvalidShapeException;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.List;
import java.util.function.BiFunction;

/** What the recurrent layers share. */
final class Recurrence {
  private Recurrence() {}

  /** Returns zeros {@code [batch, hidden]}, in the type that the weights give the input. */
  static Tensor noState(Tensor x, Tensor weightHh) {
    return zeros(
        x.dtype().promote(weightHh.dtype()),
        Sizes.vector(List.of(Size.of(x, 0), Size.of(weightHh, 0))));
  }

  /**
   * Scans {@code [batch, length, in]} along its length. The inputs of all steps are multiplied at
   * once.
   */
  static <S> Scanned<S, Tensor> run(
      String op, Tensor x, Linear input, S first, BiFunction<S, Tensor, Scanned<S, Tensor>> step) {
    if (x.rank() != 3) {
      throw new InvalidShapeException(
          "%s: the input must be [batch, length, in], not %s.".formatted(op, x.shape()));
    }
    Scanned<S, Tensor> all = scan(step, first, input.apply(x.swapAxes(0, 1)));
    return new Scanned<>(all.state(), all.output().swapAxes(0, 1));
  }
}
