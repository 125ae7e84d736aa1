package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Polynomials, whose coefficients go from the highest power down. */
public final class Polynomials {
  /** So many steps of Horner's rule take one pass over memory. */
  private static final int STEPS_AT_ONCE = 4;

  // Each keeps the formulas for one number of operands.
  private static final Fused SEVERAL_STEPS = new Fused("polyval", Polynomials::horner);
  private static final Fused ONE_STEP = new Fused("polyval", Polynomials::horner);

  private Polynomials() {}

  /** Takes the value so far, the points, and the next coefficients. */
  private static Tensor horner(Tensor[] operands) {
    Tensor value = operands[0];
    for (int i = 2; i < operands.length; i++) {
      value = value.mul(operands[1]).add(operands[i]);
    }
    return value;
  }

  /** See {@link Balboa#polyfit}. */
  public static Tensor fit(Tensor x, Tensor y, int degree) {
    String op = "polyfit";
    Axes.requireVectors(op, x, x);
    if (degree < 0
        || Dispatch.usable(op, y).rank() < 1
        || y.rank() > 2
        || Matrices.differ(x.shape().size(0), y.shape().size(0))) {
      throw new InvalidShapeException(
          "%s: needs a degree of 0 or more, and a value or a row for each point, not %s and %s."
              .formatted(op, degree, Axes.describe(x, y)));
    }
    Tensor points = x.cast(x.dtype().promote(FLOAT64));
    Tensor powers =
        stack(IntStream.rangeClosed(0, degree).mapToObj(i -> points.pow(degree - i)).toList(), 1);
    // Columns of one length keep the high powers from hiding the low ones.
    Tensor lengths = MatrixNorms.vector(op, stopGradient(powers), 2, new int[] {0}, false);
    List<Tensor> found =
        LeastSquares.solve(powers.div(where(lengths.gt(0), lengths, 1)), y, OptionalDouble.empty());
    String complaint =
        "the points do not determine %s coefficients. Lower the degree, or subtract the points' mean"
            .formatted(degree + 1);
    Tensor scaled = RuntimeCheck.that(op, found.get(2).gt(degree), complaint, found.getFirst());
    return scaled
        .div(y.rank() == 1 ? lengths : lengths.expandDims(1))
        .cast(Types.floating(x.dtype().promote(y.dtype())));
  }

  /** See {@link Balboa#polyval}. */
  public static Tensor evaluate(Tensor coefficients, Tensor x) {
    Axes.requireVectors("polyval", coefficients, coefficients);
    Tensor value = zerosLike(x).add(coefficients.get(0));
    long next = 1;
    for (; next + STEPS_AT_ONCE <= coefficients.size(0); next += STEPS_AT_ONCE) {
      List<Tensor> operands = new ArrayList<>(List.of(value, x));
      LongStream.range(next, next + STEPS_AT_ONCE).forEach(i -> operands.add(coefficients.get(i)));
      value = SEVERAL_STEPS.apply(operands.toArray(Tensor[]::new));
    }
    for (; next < coefficients.size(0); next++) {
      value = ONE_STEP.apply(value, x, coefficients.get(next));
    }
    return value;
  }
}
