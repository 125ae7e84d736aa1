package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Types;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** Polynomials, whose coefficients go from the highest power down. */
public final class Polynomials {
  private Polynomials() {}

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
    for (long i = 1; i < coefficients.size(0); i++) {
      value = value.mul(x).add(coefficients.get(i));
    }
    return value;
  }
}
