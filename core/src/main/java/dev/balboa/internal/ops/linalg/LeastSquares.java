package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.linalg.Matrices.require;
import static dev.balboa.internal.ops.linalg.Matrices.transposed;
import static dev.balboa.internal.ops.linalg.Matrices.working;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.HouseholderQr;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Types;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Least squares, the pseudo-inverse and the rank, from an SVD without the singular values that
 * {@link RankTolerance} takes for noise. All is computed in float64, so that the only noise in a
 * float32 matrix is its own rounding.
 */
public final class LeastSquares {
  private LeastSquares() {}

  /** Returns the int64 ranks. */
  public static Tensor rank(Tensor a, OptionalDouble rtol) {
    String op = "matrixRank";
    if (a instanceof ComplexTensor) {
      return halved(rank(RealForms.of(require(op, a)), rtol));
    }
    Tensor finite = new RequireFinite(op).call(stopGradient(working(require(op, a))));
    Tensor values = Decompositions.singularValues(op, finite.cast(DType.FLOAT64));
    return values.gt(new RankTolerance(op, finite, rtol).byNorm(values)).sum(-1);
  }

  /** Returns the pseudo-inverses. */
  public static Tensor pinv(Tensor a, OptionalDouble rtol) {
    Tensor matrices = working(require("pinv", a));
    if (a instanceof ComplexTensor) {
      return RealForms.toMatrices(pinv(RealForms.of(a), rtol));
    }
    return Matrices.rounded(Truncated.of("pinv", matrices, rtol).inverse(), a);
  }

  /** Returns the solutions, their sums of squared residuals, the ranks and the singular values. */
  public static List<Tensor> solve(Tensor a, Tensor b, OptionalDouble rtol) {
    String op = "lstsq";
    DType type = LinearSystems.resultType(op, a, b);
    if (type.isComplex()) {
      return ofComplex(a.cast(type), b.cast(type), rtol);
    }
    Tensor matrices = new RequireFinite(op).call(a.cast(Types.working(type)));
    Tensor sides = LinearSystems.asColumns(b.cast(DType.FLOAT64));
    List<Tensor> found =
        isLongTable(matrices, sides, rtol)
            ? ofLongTable(matrices, sides, rtol)
            : bySvd(matrices, sides, rtol);
    return List.of(
        (b.rank() == 1 ? found.get(0).squeeze(-1) : found.get(0)).cast(type),
        (b.rank() == 1 ? found.get(1).squeeze(-1) : found.get(1)).cast(type),
        found.get(2),
        found.get(3).cast(type));
  }

  private static List<Tensor> ofComplex(Tensor a, Tensor b, OptionalDouble rtol) {
    List<Tensor> found =
        solve(RealForms.of(a), RealForms.ofColumns(LinearSystems.asColumns(b)), rtol);
    Tensor x = RealForms.toColumns(found.get(0));
    Tensor values = found.get(3).get("..., ::2").add(found.get(3).get("..., 1::2")).mul(0.5);
    return List.of(
        b.rank() == 1 ? x.squeeze(-1) : x,
        b.rank() == 1 ? found.get(1).squeeze(-1) : found.get(1),
        halved(found.get(2)),
        values);
  }

  /** A real form has each singular value twice. */
  private static Tensor halved(Tensor ranks) {
    return ranks.add(1).floorDivide(2);
  }

  /** A float32 matrix's own tolerance needs all of U. */
  private static boolean isLongTable(Tensor a, Tensor sides, OptionalDouble rtol) {
    return Dispatch.areDense(a, sides)
        && a.rank() == 2
        && sides.rank() == 2
        && (a.dtype() == DType.FLOAT64 || rtol.isPresent())
        && a.size(0) > 4 * (a.size(1) + sides.size(1))
        && sides.isFinite().all().getBoolean();
  }

  /** The R of the matrix beside its right sides poses the same problem, with few rows. */
  private static List<Tensor> ofLongTable(Tensor a, Tensor sides, OptionalDouble rtol) {
    Tensor r = HouseholderQr.triangleOf((Dense) Balboa.concat(List.of(a, sides), 1));
    Size columns = Matrices.columns(a);
    OptionalDouble tolerance =
        OptionalDouble.of(rtol.orElse(a.size(0) * DType.FLOAT64.finfo().eps()));
    return bySvd(Matrices.left(r, columns), Matrices.right(r, columns), tolerance);
  }

  private static List<Tensor> bySvd(Tensor matrices, Tensor sides, OptionalDouble rtol) {
    Truncated svd = Truncated.of("lstsq", matrices, rtol);
    // The value comes from applying the SVD's factors one by one, which leaves a smaller
    // residual. The gradient comes from the pseudo-inverse.
    Tensor x = svd.applyTo(stopGradient(sides));
    if (!Dispatch.areDense(matrices, sides)) {
      Tensor rough = svd.inverse().matmul(sides);
      x = x.add(rough.sub(stopGradient(rough)));
    }
    Tensor errors = svd.a().matmul(x).sub(sides);
    Tensor residuals = errors.mul(errors).sum(-2);
    return List.of(x, residuals, svd.kept().sum(-1).cast(DType.INT64), svd.values());
  }

  /** An SVD, of which only the matrix and the values are followed by {@code grad}. */
  private record Truncated(Tensor a, Tensor values, Tensor kept, Tensor u, Tensor v) {
    static Truncated of(String op, Tensor a, OptionalDouble rtol) {
      Tensor wide = a.cast(DType.FLOAT64);
      Tensor[] parts = new SvdOp(op, true).call(wide);
      Tensor values = stopGradient(parts[0]);
      Tensor u = stopGradient(parts[1]);
      Tensor v = stopGradient(parts[2]);
      Tensor noise = new RankTolerance(op, stopGradient(a), rtol).byEntries(values, u, v);
      return new Truncated(wide, parts[0], values.gt(noise), u, v);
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
}
