package dev.balboa.internal.ops.elementwise;

import static dev.balboa.Balboa.customGradient;
import static dev.balboa.Balboa.zeros;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import java.util.function.Function;

/**
 * Refuses a gradient that a formula would get wrong, where {@code stopGradient} would make it 0
 * without a word.
 */
public final class NoGradient {
  private NoGradient() {}

  /** Returns a result whose gradient by some parameter throws. */
  public static Tensor by(String op, Tensor parameter, Tensor result) {
    if (parameter instanceof Dense || !parameter.dtype().isFloating()) {
      return result;
    }
    Function<Tensor, Tensor> guard =
        customGradient(
            (Tensor _) -> zeros(result.dtype()),
            (_, _, _) -> {
              throw new IllegalArgumentException(
                  op
                      + ": there is no gradient by a shape parameter. Pass it through stopGradient.");
            });
    return result.add(guard.apply(parameter));
  }
}
