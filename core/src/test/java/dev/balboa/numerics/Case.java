package dev.balboa.numerics;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.trace;
import static dev.balboa.DType.FLOAT64;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A call whose values follow from mathematics.
 *
 * @param expected the result's elements
 */
@SuppressWarnings("ArrayRecordComponent")
record Case(String name, Tensor input, UnaryOperator<Tensor> call, double... expected) {
  /** Checks the eager call and the compiled one, relative to each element. */
  void check() {
    scope(() -> check("eager", call.apply(input)));
    scope(() -> check("compiled", jit(call).apply(input)));
  }

  /** Checks what TensorFlow makes of the exported call. */
  void checkExported() {
    Traced<Tensor, Tensor> traced =
        trace(
            x -> call.apply(x.cast(input.dtype())).cast(FLOAT64),
            placeholder("x", FLOAT64, input.shape()));
    Values result = Tf.run(traced, List.of(Values.of(input.cast(FLOAT64)))).getFirst();
    check("exported", result.toTensor(call.apply(input).dtype()));
  }

  private void check(String way, Tensor result) {
    double[] actual = result.toDoubleArray();
    assertEquals(expected.length, actual.length, toString());
    double tolerance = Expect.tolerance(result.dtype());
    for (int i = 0; i < actual.length; i++) {
      assertEquals(expected[i], actual[i], tolerance * Math.abs(expected[i]), this + ", " + way);
    }
  }

  @Override
  public String toString() {
    return name + " of " + input.dtype();
  }
}
