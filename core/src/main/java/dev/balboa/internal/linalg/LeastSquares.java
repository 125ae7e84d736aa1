package dev.balboa.internal.linalg;

import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.where;
import static dev.balboa.internal.linalg.Matrices.require;
import static dev.balboa.internal.linalg.Matrices.transposed;
import static dev.balboa.internal.linalg.Matrices.working;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Types;
import java.util.List;
import java.util.OptionalDouble;

/**
 * What follows from dropping the singular values that are at most a fraction of the largest. The
 * fraction is by default the longer side times the type's epsilon.
 */
public final class LeastSquares {
  private LeastSquares() {}

  /** Returns the int64 ranks. */
  public static Tensor rank(Tensor a, OptionalDouble rtol) {
    String op = "matrixRank";
    Tensor finite = new RequireFinite(op).call(stopGradient(working(require(op, a))));
    return kept(op, finite, Factors.singularValues(op, finite), rtol).sum(-1).cast(DType.INT64);
  }

  /** Returns the pseudo-inverses. */
  public static Tensor pinv(Tensor a, OptionalDouble rtol) {
    Tensor matrices = working(require("pinv", a));
    return Matrices.rounded(Truncated.of("pinv", matrices, rtol).inverse(), a);
  }

  /** Returns the solutions, their sums of squared residuals, the ranks and the singular values. */
  public static List<Tensor> solve(Tensor a, Tensor b, OptionalDouble rtol) {
    String op = "lstsq";
    DType type = Systems.resultType(op, a, b);
    Tensor matrices = new RequireFinite(op).call(a.cast(Types.working(type)));
    Tensor sides = Systems.asColumns(b.cast(Types.working(type)));
    Truncated svd = Truncated.of(op, matrices, rtol);
    // The inverse carries the gradient, but a product with it leaves a larger residual than the
    // factors do one after the other.
    Tensor rough = svd.inverse().matmul(sides);
    Tensor x = svd.applyTo(stopGradient(sides)).add(rough.sub(stopGradient(rough)));
    Tensor errors = matrices.matmul(x).sub(sides);
    Tensor residuals = errors.mul(errors).sum(-2);
    return List.of(
        (b.rank() == 1 ? x.squeeze(-1) : x).cast(type),
        (b.rank() == 1 ? residuals.squeeze(-1) : residuals).cast(type),
        svd.kept().sum(-1).cast(DType.INT64),
        svd.values().cast(type));
  }

  /** An SVD, of which only the matrix and the values are followed by {@code grad}. */
  private record Truncated(Tensor a, Tensor values, Tensor kept, Tensor u, Tensor v) {
    static Truncated of(String op, Tensor a, OptionalDouble rtol) {
      Tensor[] parts = new SvdOp(op, true).call(a);
      Tensor kept = LeastSquares.kept(op, a, stopGradient(parts[0]), rtol);
      return new Truncated(a, parts[0], kept, stopGradient(parts[1]), stopGradient(parts[2]));
    }

    Tensor inverse() {
      return new Pseudoinverse().call(a, v.matmul(divided(transposed(u))));
    }

    Tensor applyTo(Tensor b) {
      return v.matmul(divided(transposed(u).matmul(b)));
    }

    private Tensor divided(Tensor rows) {
      return rows.div(where(kept, stopGradient(values), Double.POSITIVE_INFINITY).expandDims(-1));
    }
  }

  private static Tensor kept(String op, Tensor a, Tensor values, OptionalDouble rtol) {
    Tensor largest = Matrices.largest(values, -1);
    if (rtol.isEmpty()) {
      Tensor longer = Matrices.rows(a).tensor().maximum(Matrices.columns(a).tensor());
      return values.gt(largest.mul(longer.cast(a.dtype()).mul(Lines.of(a.dtype()).epsilon())));
    }
    if (rtol.getAsDouble() < 0 || Double.isNaN(rtol.getAsDouble())) {
      throw new IllegalArgumentException(
          "%s: rtol must be 0 or more, not %s.".formatted(op, rtol.getAsDouble()));
    }
    return values.gt(largest.mul(rtol.getAsDouble()));
  }
}
