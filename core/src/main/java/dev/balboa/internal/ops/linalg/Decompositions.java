package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.linalg.Matrices.require;
import static dev.balboa.internal.ops.linalg.Matrices.requireSquare;
import static dev.balboa.internal.ops.linalg.Matrices.transposed;
import static dev.balboa.internal.ops.linalg.Matrices.working;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.tensor.Dispatch;
import java.util.Arrays;
import java.util.List;

/**
 * Checks and promotes a user's matrices, factorises them, and settles the signs. That is done in
 * tensor calls, so an export does the same to TensorFlow's factors.
 */
public final class Decompositions {
  /** Entries this close to a vector's largest count as tied with it, whatever their rounding. */
  private static final double NEARLY = 0.99;

  private static final Fused NEGATED =
      new Fused("negated", x -> where(x[0], Balboa.sub(0, x[1]), x[1]));

  private Decompositions() {}

  /** Returns the determinants. */
  public static Tensor det(Tensor a) {
    return Matrices.rounded(new Determinant(false).call(working(requireSquare("det", a)))[0], a);
  }

  /** Returns the signs of the determinants and the logarithms of their magnitudes. */
  public static List<Tensor> slogdet(Tensor a) {
    return rounded(a, new Determinant(true).call(working(requireSquare("slogdet", a))));
  }

  /** Returns the lower factor of a lower triangle, or the upper factor of an upper one. */
  public static Tensor cholesky(Tensor a, boolean lower) {
    Tensor l = new CholeskyOp().call(lowerTriangle("cholesky", a, lower))[0];
    return Matrices.rounded(lower ? l : transposed(l), a);
  }

  /** Returns the permutation, L and U. */
  public static List<Tensor> lu(Tensor a) {
    Tensor[] parts = Dispatch.callAll(new LuOp(), working(require("lu", a)));
    Tensor packed = Matrices.rounded(parts[0], a);
    return List.of(parts[1], LuOp.lower(packed), LuOp.upper(packed));
  }

  /** Returns Q and R, whose diagonal is not negative. */
  public static List<Tensor> qr(Tensor a, boolean full) {
    Tensor[] parts = new QrOp().call(working(require("qr", a)));
    Tensor negative = Balboa.stopGradient(parts[1]).diagonal().lt(0);
    Tensor q = negated(negative.expandDims(-2), parts[0]);
    Tensor r = negated(negative.expandDims(-1), parts[1]);
    if (full) {
      q = OrthogonalCompletion.apply("qr", q);
      Tensor zeros = Matrices.below(Creation.zerosView(working(a)), Matrices.rows(r));
      r = Balboa.concat(List.of(r, zeros), -2);
    }
    return rounded(a, q, r);
  }

  /** Returns U, the singular values and the transpose of V. */
  public static List<Tensor> svd(Tensor a, boolean full) {
    Tensor[] parts = new SvdOp("svd", true).call(working(require("svd", a)));
    Tensor negative = pointsBackwards(parts[1]);
    Tensor u = negated(negative, parts[1]);
    Tensor v = negated(negative, parts[2]);
    return full
        ? rounded(
            a,
            OrthogonalCompletion.apply("svd", u),
            parts[0],
            transposed(OrthogonalCompletion.apply("svd", v)))
        : rounded(a, u, parts[0], transposed(v));
  }

  /** Returns the singular values, in the working type. */
  public static Tensor singularValues(String op, Tensor a) {
    return new SvdOp(op, false).call(working(require(op, a)))[0];
  }

  /** Returns the eigenvalues and eigenvectors. */
  public static List<Tensor> eigh(Tensor a, boolean lower) {
    Tensor[] parts = new EighOp(true).call(lowerTriangle("eigh", a, lower));
    return rounded(a, parts[0], negated(pointsBackwards(parts[1]), parts[1]));
  }

  /** Returns the eigenvalues. */
  public static Tensor eigvalsh(Tensor a, boolean lower) {
    return Matrices.rounded(new EighOp(false).call(lowerTriangle("eigvalsh", a, lower))[0], a);
  }

  private static Tensor lowerTriangle(String op, Tensor a, boolean lower) {
    Tensor checked = working(requireSquare(op, a));
    return lower ? checked : transposed(checked);
  }

  /** Returns a row that marks the columns in which the first of the largest entries is negative. */
  private static Tensor pointsBackwards(Tensor vectors) {
    Tensor columns = Matrices.padded(Balboa.stopGradient(vectors), 0, -2);
    Tensor magnitudes = columns.abs();
    Tensor first = magnitudes.ge(magnitudes.max(keepDims(-2)).mul(NEARLY)).argmax(keepDims(-2));
    return columns.takeAlongAxis(first, -2).lt(0);
  }

  /** Subtracting from 0 leaves no negative zeros. */
  private static Tensor negated(Tensor mask, Tensor x) {
    return NEGATED.apply(mask, x);
  }

  private static List<Tensor> rounded(Tensor input, Tensor... results) {
    return Arrays.stream(results).map(result -> Matrices.rounded(result, input)).toList();
  }
}
