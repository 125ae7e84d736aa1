package dev.balboa.optimize;

import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.jacobian;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Converged;
import dev.balboa.linalg.Linalg;
import dev.balboa.linalg.Triangle;
import java.util.function.UnaryOperator;

/**
 * The covariance of a least-squares fit.
 *
 * @param matrix the covariance
 * @param independence the least singular value of the Jacobian whose columns have length 1
 * @param isDetermined whether that is above the noise
 */
record FitCovariance(Tensor matrix, Tensor independence, Tensor isDetermined) {
  private static final int ROUNDINGS = 16;

  static FitCovariance at(UnaryOperator<Tensor> residuals, Tensor x, boolean isAbsolute) {
    Tensor jacobian = jacobian(residuals, x).cast(FLOAT64);
    long freedom = jacobian.size(0) - jacobian.size(1);
    if (freedom < 0) {
      throw new IllegalArgumentException(
          "curveFit: %s points cannot determine %s parameters."
              .formatted(jacobian.size(0), jacobian.size(1)));
    }
    Tensor lengths = Linalg.vectorNorm(stopGradient(jacobian), 2, 0);
    Tensor units = where(lengths.gt(0), lengths, 1);
    Tensor triangle = Linalg.qr(jacobian.div(units)).r();
    Tensor independence = Linalg.svdvals(stopGradient(triangle)).min();
    Tensor isDetermined = independence.gt(ROUNDINGS * x.dtype().finfo().eps());
    Tensor identity = eye(FLOAT64, x.size(0));
    Tensor inverse =
        Linalg.solveTriangular(where(isDetermined, triangle, identity), identity, Triangle.UPPER)
            .div(units.expandDims(1));
    Tensor variance =
        isAbsolute
            ? tensor(1.0)
            : freedom == 0
                ? tensor(Double.POSITIVE_INFINITY)
                : residuals.apply(x).cast(FLOAT64).square().sum().div(freedom);
    FitCovariance unchecked =
        new FitCovariance(
            inverse.matmul(inverse.transpose()).mul(variance).cast(x.dtype()),
            independence,
            isDetermined);
    return new FitCovariance(unchecked.determined(unchecked.matrix), independence, isDetermined);
  }

  /** Returns a result that can be used only if the data determine every parameter. */
  Tensor determined(Tensor result) {
    String complaint =
        "the data do not determine every parameter where the search ended: the Jacobian's columns are independent to only %.3g. Drop a parameter that others make redundant, or start nearer";
    return Converged.require("curveFit", isDetermined, result, complaint, independence);
  }
}
