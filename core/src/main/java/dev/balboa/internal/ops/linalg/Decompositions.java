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
import dev.balboa.internal.tensor.ComplexTensor;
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
    if (a instanceof ComplexTensor) {
      List<Tensor> parts = ComplexDecompositions.slogdet(requireSquare("det", a));
      return parts.get(0).mul(parts.get(1).exp());
    }
    return Matrices.rounded(new Determinant(false).call(working(requireSquare("det", a)))[0], a);
  }

  /** Returns the signs of the determinants and the logarithms of their magnitudes. */
  public static List<Tensor> slogdet(Tensor a) {
    if (a instanceof ComplexTensor) {
      return ComplexDecompositions.slogdet(requireSquare("slogdet", a));
    }
    return rounded(a, new Determinant(true).call(working(requireSquare("slogdet", a))));
  }

  /** Returns the lower factor of a lower triangle, or the upper factor of an upper one. */
  public static Tensor cholesky(Tensor a, boolean lower) {
    Tensor given = lowerTriangle("cholesky", a, lower);
    Tensor l =
        a instanceof ComplexTensor
            ? RealForms.toMatrices(
                new CholeskyOp().call(RealForms.of(Matrices.hermitian(given)))[0])
            : new CholeskyOp().call(given)[0];
    return Matrices.rounded(lower ? l : Matrices.adjoint(l), a);
  }

  /** Returns the permutation, L and U. */
  public static List<Tensor> lu(Tensor a) {
    if (a instanceof ComplexTensor) {
      ComplexLu found = ComplexLu.of(require("lu", a));
      return List.of(found.permutation(), LuOp.lower(found.packed()), LuOp.upper(found.packed()));
    }
    Tensor[] parts = Dispatch.callAll(new LuOp(), working(require("lu", a)));
    Tensor packed = Matrices.rounded(parts[0], a);
    return List.of(parts[1], LuOp.lower(packed), LuOp.upper(packed));
  }

  /** Returns Q and R, whose diagonal is not negative. */
  public static List<Tensor> qr(Tensor a, boolean full) {
    if (a instanceof ComplexTensor) {
      return ComplexDecompositions.qr(require("qr", a), full);
    }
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
    if (a instanceof ComplexTensor) {
      return ComplexDecompositions.svd(require("svd", a), full);
    }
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
    return require(op, a) instanceof ComplexTensor
        ? ComplexDecompositions.singularValues(a)
        : new SvdOp(op, false).call(working(a))[0];
  }

  /** Returns the eigenvalues and eigenvectors. */
  public static List<Tensor> eigh(Tensor a, boolean lower) {
    if (a instanceof ComplexTensor) {
      return ComplexDecompositions.eigh(lowerTriangle("eigh", a, lower));
    }
    Tensor[] parts = new EighOp(true).call(lowerTriangle("eigh", a, lower));
    return rounded(a, parts[0], negated(pointsBackwards(parts[1]), parts[1]));
  }

  /** Returns the eigenvalues. */
  public static Tensor eigvalsh(Tensor a, boolean lower) {
    if (a instanceof ComplexTensor) {
      return ComplexDecompositions.eigvalsh(lowerTriangle("eigvalsh", a, lower));
    }
    return Matrices.rounded(new EighOp(false).call(lowerTriangle("eigvalsh", a, lower))[0], a);
  }

  private static Tensor lowerTriangle(String op, Tensor a, boolean lower) {
    Tensor checked = working(requireSquare(op, a));
    return lower ? checked : Matrices.adjoint(checked);
  }

  /** Returns a row that marks the columns in which the first of the largest entries is negative. */
  private static Tensor pointsBackwards(Tensor vectors) {
    return leadingEntries(Balboa.stopGradient(vectors)).lt(0);
  }

  /** Returns the row that has the first of each column's largest entries. */
  static Tensor leadingEntries(Tensor vectors) {
    Tensor columns = Matrices.padded(vectors, 0, -2);
    Tensor magnitudes = Balboa.stopGradient(columns).abs();
    Tensor first = magnitudes.ge(magnitudes.max(keepDims(-2)).mul(NEARLY)).argmax(keepDims(-2));
    return columns.takeAlongAxis(first, -2);
  }

  /** Subtracting from 0 leaves no negative zeros. */
  private static Tensor negated(Tensor mask, Tensor x) {
    return NEGATED.apply(mask, x);
  }

  private static List<Tensor> rounded(Tensor input, Tensor... results) {
    return Arrays.stream(results).map(result -> Matrices.rounded(result, input)).toList();
  }
}
