package dev.balboa.linalg;

import dev.balboa.InvalidShapeException;
import dev.balboa.KeepDims;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.linalg.BandedSolve;
import dev.balboa.internal.ops.linalg.ComplexDecompositions;
import dev.balboa.internal.ops.linalg.Decompositions;
import dev.balboa.internal.ops.linalg.LeastSquares;
import dev.balboa.internal.ops.linalg.LinearSystems;
import dev.balboa.internal.ops.linalg.Matrices;
import dev.balboa.internal.ops.linalg.MatrixExponential;
import dev.balboa.internal.ops.linalg.MatrixNorms;
import dev.balboa.internal.ops.linalg.Products;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * Linear algebra, under the names of the Python array API standard.
 *
 * {@snippet :
 * Tensor a = tensor(new double[][] {{4, 2}, {2, 3}});
 * Linalg.solve(a, tensor(2.0, 5.0));   // [-0.5, 2]
 * Linalg.eigh(a).eigenvalues();
 * }
 *
 * <p>The last two axes hold the matrices, and any before them are a batch, which broadcasts.
 * Integers become floats as they do for {@link Tensor#div}, and 16-bit floats are computed in
 * float32. Factorising a matrix that holds NaN or an infinity gives NaN, for that matrix alone.
 */
public final class Linalg {
  private Linalg() {}

  /**
   * Returns the {@code x} for which {@code a x = b}.
   *
   * @param b one vector, or a stack of matrices whose columns are right sides
   * @throws IllegalArgumentException if a matrix is singular
   */
  public static Tensor solve(Tensor a, Tensor b) {
    return LinearSystems.solve(a, b);
  }

  /**
   * As {@link #solve}, for the matrix that is one triangle of {@code a}.
   *
   * @throws IllegalArgumentException if the diagonal holds a 0
   */
  public static Tensor solveTriangular(Tensor a, Tensor b, Triangle triangle) {
    return LinearSystems.solveTriangular(a, b, isLower(triangle));
  }

  /** Solves {@code a x = b}, given the lower {@link #cholesky} factor of a. */
  public static Tensor choSolve(Tensor factor, Tensor b) {
    return choSolve(factor, b, Triangle.LOWER);
  }

  /** Solves {@code a x = b}, given either {@link #cholesky} factor of a. */
  public static Tensor choSolve(Tensor factor, Tensor b, Triangle triangle) {
    return LinearSystems.choSolve(factor, b, isLower(triangle));
  }

  /**
   * Solves {@code a x = b} for a banded matrix, in time linear in its length.
   *
   * @param lower how many diagonals lie below the main one
   * @param upper how many lie above it
   * @param bands a row for each diagonal, from the top, with {@code a[i, j]} at {@code [upper + i -
   *     j, j]}
   * @throws IllegalArgumentException if a matrix is singular
   */
  public static Tensor solveBanded(int lower, int upper, Tensor bands, Tensor b) {
    return BandedSolve.apply(lower, upper, bands, b);
  }

  /**
   * Solves {@code a x = b} for a tridiagonal matrix, whose outer diagonals are one shorter than the
   * main one.
   *
   * {@snippet :
   * Linalg.solveTridiagonal(tensor(-1.0, -1.0), tensor(2.0, 2.0, 2.0), tensor(-1.0, -1.0), tensor(1.0, 0.0, 1.0))   // [1, 1, 1]
   * }
   */
  public static Tensor solveTridiagonal(Tensor below, Tensor diagonal, Tensor above, Tensor b) {
    return BandedSolve.tridiagonal(below, diagonal, above, b);
  }

  /**
   * Returns the inverse. To multiply by it, {@link #solve} is quicker and more accurate.
   *
   * @throws IllegalArgumentException if a matrix is singular
   */
  public static Tensor inv(Tensor a) {
    return Matrices.rounded(LinearSystems.inverse("inv", a), a);
  }

  /** Returns the determinant. Its gradient is the matrix of cofactors, at a singular matrix too. */
  public static Tensor det(Tensor a) {
    return Decompositions.det(a);
  }

  /** Returns the determinant in a form that neither overflows nor underflows. */
  public static Slogdet slogdet(Tensor a) {
    List<Tensor> parts = Decompositions.slogdet(a);
    return new Slogdet(parts.get(0), parts.get(1));
  }

  /**
   * Returns the lower triangular {@code l} for which {@code a = l l'}, from the lower triangle.
   *
   * @throws IllegalArgumentException if a matrix is not positive definite
   */
  public static Tensor cholesky(Tensor a) {
    return cholesky(a, Triangle.LOWER);
  }

  /** Reads one triangle, and returns the factor of that shape: {@code a = u' u} for the upper. */
  public static Tensor cholesky(Tensor a, Triangle triangle) {
    return Decompositions.cholesky(a, isLower(triangle));
  }

  /** Returns the LU factors with partial pivoting, which any matrix has. */
  public static Lu lu(Tensor a) {
    List<Tensor> parts = Decompositions.lu(a);
    return new Lu(parts.get(0), parts.get(1), parts.get(2));
  }

  /** Returns the reduced QR factors. */
  public static Qr qr(Tensor a) {
    return qr(a, Extent.REDUCED);
  }

  /** Returns the QR factors. {@link Extent#FULL} is NumPy's mode {@code "complete"}. */
  public static Qr qr(Tensor a, Extent extent) {
    List<Tensor> parts = Decompositions.qr(a, isFull(extent));
    return new Qr(parts.get(0), parts.get(1));
  }

  /** Returns the full singular value decomposition, as NumPy does by default. */
  public static Svd svd(Tensor a) {
    return svd(a, Extent.FULL);
  }

  /**
   * Returns the singular value decomposition.
   *
   * {@snippet :
   * Svd f = Linalg.svd(a, Extent.REDUCED);
   * f.u().mul(f.s().expandDims(-2)).matmul(f.vh());   // a
   * }
   */
  public static Svd svd(Tensor a, Extent extent) {
    List<Tensor> parts = Decompositions.svd(a, isFull(extent));
    return new Svd(parts.get(0), parts.get(1), parts.get(2));
  }

  /** Returns the singular values, in descending order. */
  public static Tensor svdvals(Tensor a) {
    return Matrices.rounded(Decompositions.singularValues("svdvals", a), a);
  }

  /** Returns the eigenvalues and eigenvectors of a symmetric matrix, from its lower triangle. */
  public static Eigh eigh(Tensor a) {
    return eigh(a, Triangle.LOWER);
  }

  /** Returns the eigenvalues and eigenvectors of a symmetric matrix, from one triangle. */
  public static Eigh eigh(Tensor a, Triangle triangle) {
    List<Tensor> parts = Decompositions.eigh(a, isLower(triangle));
    return new Eigh(parts.get(0), parts.get(1));
  }

  /** Returns the ascending eigenvalues of a symmetric matrix, from its lower triangle. */
  public static Tensor eigvalsh(Tensor a) {
    return eigvalsh(a, Triangle.LOWER);
  }

  /** Returns the ascending eigenvalues of a symmetric matrix, from one triangle. */
  public static Tensor eigvalsh(Tensor a, Triangle triangle) {
    return Decompositions.eigvalsh(a, isLower(triangle));
  }

  /**
   * Returns the complex eigenvalues and eigenvectors of any square matrices. For symmetric or
   * Hermitian ones, {@link #eigh} is faster and more accurate.
   *
   * {@snippet :
   * Linalg.eig(tensor(new double[][] {{0, -1}, {1, 0}})).eigenvalues()   // [i, -i]
   * }
   */
  public static Eig eig(Tensor a) {
    List<Tensor> parts = ComplexDecompositions.eig(a);
    return new Eig(parts.get(0), parts.get(1));
  }

  /** Returns the complex eigenvalues of any square matrices, in no particular order. */
  public static Tensor eigvals(Tensor a) {
    return ComplexDecompositions.eigvals(a);
  }

  /** Returns the matrix exponentials, {@code I + a + a^2 / 2 + ...}. */
  public static Tensor expm(Tensor a) {
    return MatrixExponential.of(a);
  }

  /**
   * Fits {@code a x = b} by least squares, with the tolerance of {@link #pinv(Tensor)}.
   *
   * @param b one vector, or a stack of matrices whose columns are right sides
   * @throws IllegalArgumentException if {@code a} holds NaN or an infinity
   */
  public static Lstsq lstsq(Tensor a, Tensor b) {
    return lstsq(a, b, OptionalDouble.empty());
  }

  /** Fits by least squares, without singular values up to {@code rtol} times the largest. */
  public static Lstsq lstsq(Tensor a, Tensor b, double rtol) {
    return lstsq(a, b, OptionalDouble.of(rtol));
  }

  private static Lstsq lstsq(Tensor a, Tensor b, OptionalDouble rtol) {
    List<Tensor> parts = LeastSquares.solve(a, b, rtol);
    return new Lstsq(parts.get(0), parts.get(1), parts.get(2), parts.get(3));
  }

  /**
   * Returns the pseudo-inverse, without the singular values that rounding may have made. In float64
   * those are the ones up to {@code max(m, n) * epsilon} times the largest. In float32, each is
   * held against the rounding of just the entries that make it up.
   */
  public static Tensor pinv(Tensor a) {
    return LeastSquares.pinv(a, OptionalDouble.empty());
  }

  /** Returns the pseudo-inverse, without singular values up to {@code rtol} times the largest. */
  public static Tensor pinv(Tensor a, double rtol) {
    return LeastSquares.pinv(a, OptionalDouble.of(rtol));
  }

  /**
   * Counts, as int64, the singular values above {@code max(m, n) * epsilon} times the largest. In
   * float32 it is enough that one exceeds {@code 4 * epsilon} times the Frobenius norm.
   *
   * @throws IllegalArgumentException if a matrix holds NaN or an infinity
   */
  public static Tensor matrixRank(Tensor a) {
    return LeastSquares.rank(a, OptionalDouble.empty());
  }

  /** Counts, as int64, the singular values above {@code rtol} times the largest. */
  public static Tensor matrixRank(Tensor a, double rtol) {
    return LeastSquares.rank(a, OptionalDouble.of(rtol));
  }

  /** Returns the Frobenius norm of each matrix. */
  public static Tensor matrixNorm(Tensor a) {
    return matrixNorm(a, MatrixNorm.FROBENIUS);
  }

  /** Returns a norm of each matrix. */
  public static Tensor matrixNorm(Tensor a, MatrixNorm norm) {
    String op = "matrixNorm";
    int[] axes = {-2, -1};
    Matrices.require(op, a);
    return switch (norm) {
      case FROBENIUS -> MatrixNorms.vector(op, a, 2, axes, false);
      case NUCLEAR -> Matrices.rounded(Decompositions.singularValues(op, a).sum(-1), a);
      case ONE -> MatrixNorms.induced(op, a, 1, axes, false);
      case MINUS_ONE -> MatrixNorms.induced(op, a, -1, axes, false);
      case TWO -> MatrixNorms.induced(op, a, 2, axes, false);
      case MINUS_TWO -> MatrixNorms.induced(op, a, -2, axes, false);
      case INFINITY -> MatrixNorms.induced(op, a, Double.POSITIVE_INFINITY, axes, false);
      case MINUS_INFINITY -> MatrixNorms.induced(op, a, Double.NEGATIVE_INFINITY, axes, false);
    };
  }

  /** Returns the Euclidean length of all elements. */
  public static Tensor vectorNorm(Tensor x) {
    return vectorNorm(x, 2);
  }

  /**
   * Returns {@code sum(abs(x)^order)^(1/order)} over some axes, or over all if none is given. Order
   * 0 counts the elements that are not 0, and the infinities give the extreme magnitudes.
   *
   * {@snippet :
   * Linalg.vectorNorm(x, 2, -1);   // the length of each row
   * }
   */
  public static Tensor vectorNorm(Tensor x, double order, int... axes) {
    return MatrixNorms.vector("vectorNorm", x, order, axes, false);
  }

  /** As {@link #vectorNorm(Tensor, double, int...)}, keeping the axes with size 1. */
  public static Tensor vectorNorm(Tensor x, double order, KeepDims axes) {
    return MatrixNorms.vector("vectorNorm", x, order, axes.axes(), true);
  }

  /** Returns the Euclidean length of all elements, which for a matrix is its Frobenius norm. */
  public static Tensor norm(Tensor x) {
    return MatrixNorms.vector("norm", x, 2, new int[0], false);
  }

  /**
   * Returns NumPy's norm: a vector norm over one axis, and a matrix norm over two. With no axes,
   * the tensor must be a vector or a matrix. So order 2 of a matrix is its largest singular value.
   */
  public static Tensor norm(Tensor x, double order, int... axes) {
    return norm(x, order, axes, false);
  }

  /** As {@link #norm(Tensor, double, int...)}, keeping the axes with size 1. */
  public static Tensor norm(Tensor x, double order, KeepDims axes) {
    return norm(x, order, axes.axes(), true);
  }

  private static Tensor norm(Tensor x, double order, int[] given, boolean keepDims) {
    int rank = Dispatch.usable("norm", x).rank();
    int[] axes = given.length > 0 ? given : IntStream.range(0, rank).toArray();
    return switch (axes.length) {
      case 1 -> MatrixNorms.vector("norm", x, order, axes, keepDims);
      case 2 -> MatrixNorms.induced("norm", x, order, axes, keepDims);
      default ->
          throw new InvalidShapeException(
              "norm: an order needs one or two axes of %s, not %s. vectorNorm takes any number."
                  .formatted(Spec.of(x), axes.length));
    };
  }

  /** Returns the cross product of the vectors along the last axis, which has size 3. */
  public static Tensor cross(Tensor a, Tensor b) {
    return cross(a, b, -1);
  }

  /** Returns the cross product of the vectors along an axis of both operands and the result. */
  public static Tensor cross(Tensor a, Tensor b, int axis) {
    return Products.cross(a, b, axis);
  }

  /** Returns the matrix of {@code a[i] * b[j]} for two vectors. */
  public static Tensor outer(Tensor a, Tensor b) {
    return Products.outer(a, b);
  }

  /**
   * Returns the Kronecker product: a block for each element of a, which is that element times b.
   */
  public static Tensor kron(Tensor a, Tensor b) {
    return Products.kron(a, b);
  }

  /**
   * Returns a power of a square matrix. Integers stay integers unless the exponent is negative.
   *
   * @throws IllegalArgumentException if the exponent is negative and a matrix is singular
   */
  public static Tensor matrixPower(Tensor a, long exponent) {
    return Products.power(a, exponent);
  }

  /** Returns the sum of the diagonal. This is the standard's {@code trace}. */
  public static Tensor matrixTrace(Tensor a) {
    return matrixTrace(a, 0);
  }

  /** Returns the sum of a diagonal above the main one, or below it for a negative offset. */
  public static Tensor matrixTrace(Tensor a, long offset) {
    return Matrices.require("matrixTrace", a).diagonal(offset).sum(-1);
  }

  private static boolean isLower(Triangle triangle) {
    return Objects.requireNonNull(triangle, "triangle") == Triangle.LOWER;
  }

  private static boolean isFull(Extent extent) {
    return Objects.requireNonNull(extent, "extent") == Extent.FULL;
  }
}
