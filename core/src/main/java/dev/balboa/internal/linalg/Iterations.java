package dev.balboa.internal.linalg;

import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.Comparator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.NormOps_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * The iterative factorisations of finite float64 matrices, from EJML.
 *
 * <p>ojAlgo 57.1 is about twice as fast, but its SVD of a chessboard of zeros and ones is wrong,
 * and it has no limit on iterations.
 */
final class Iterations {
  /** EJML holds a square matrix in one Java array. */
  private static final int LARGEST_SIZE = 46_340;

  private Iterations() {}

  /** Returns the length of the diagonal, or -1 if it is unknown, and refuses too long a one. */
  static long checkedSize(String op, Tensor a) {
    long size = Matrices.steps(a.shape());
    if (size > LARGEST_SIZE) {
      throw new InvalidShapeException(
          "%s: %s is too large: the shorter side may be at most %s."
              .formatted(op, Spec.of(a), LARGEST_SIZE));
    }
    return size;
  }

  /**
   * Writes the singular values in descending order to a row, and the vectors to columns if there is
   * a place for them.
   *
   * @return whether the iteration converged
   */
  static boolean svd(Block a, Block values, @Nullable Block u, @Nullable Block v) {
    if (a.rows() < a.columns()) {
      return svd(a.transposed(), values, v, u);
    }
    if (a.rows() == a.columns()) {
      return squareSvd(a, values, u, v);
    }
    // Our QR is many times faster than the library's reduction, so it gets only the square R.
    try (Workspace work = new Workspace()) {
      Reflections qr = new Reflections(work, a);
      Block inner = u == null ? null : a.temporary(work, a.columns(), a.columns());
      boolean converged = squareSvd(qr.r(), values, inner, v);
      if (converged && u != null && inner != null) {
        Block q = a.temporary(work, a.rows(), a.columns());
        qr.writeQ(q);
        u.setProduct(q, inner);
      }
      return converged;
    }
  }

  /**
   * Writes the eigenvalues in ascending order to a row, and the vectors to columns if there is a
   * place for them. Only the lower triangle counts, and the upper one must be zero.
   *
   * @return whether the iteration converged
   */
  static boolean eigh(Block lower, Block values, @Nullable Block vectors) {
    int n = (int) lower.rows();
    int exponent = Math.getExponent(lower.largest());
    var eigh = DecompositionFactory_DDRM.eig(n, vectors != null, true);
    double shift = 0;
    if (!eigh.decompose(symmetric(lower, exponent, shift))) {
      // The library holds each off-diagonal entry against its neighbours on the diagonal. Where
      // many
      // eigenvalues are 0, those underflow. A shift moves them all away, and no eigenvector.
      shift = 2 * NormOps_DDRM.normF(symmetric(lower, exponent, 0));
      if (!eigh.decompose(symmetric(lower, exponent, shift))) {
        return false;
      }
    }
    int[] order = ascending(n, i -> eigh.getEigenvalue(i).real);
    for (int i = 0; i < n; i++) {
      values.set(0, i, Math.scalb(eigh.getEigenvalue(order[i]).real - shift, exponent));
      if (vectors != null) {
        DMatrixRMaj vector = eigh.getEigenVector(order[i]);
        for (int row = 0; row < n; row++) {
          vectors.set(row, i, vector.get(row));
        }
      }
    }
    return true;
  }

  /**
   * Returns the whole matrix of a lower triangle, scaled down, and with a shift on its diagonal.
   */
  private static DMatrixRMaj symmetric(Block lower, int exponent, double shift) {
    DMatrixRMaj matrix = scaled(lower, -exponent);
    for (int row = 0; row < matrix.numRows; row++) {
      matrix.add(row, row, shift);
      for (int column = 0; column < row; column++) {
        matrix.set(column, row, matrix.get(row, column));
      }
    }
    return matrix;
  }

  private static boolean squareSvd(Block a, Block values, @Nullable Block u, @Nullable Block v) {
    int n = (int) a.rows();
    double largest = a.largest();
    int exponent = Math.getExponent(largest);
    var svd = DecompositionFactory_DDRM.svd(n, n, u != null, v != null, true);
    if (!Double.isFinite(largest) || !svd.decompose(scaled(a, -exponent))) {
      return false;
    }
    double[] found = svd.getSingularValues();
    int[] order = ascending(n, i -> -found[i]);
    for (int i = 0; i < n; i++) {
      values.set(0, i, Math.scalb(Math.abs(found[order[i]]), exponent));
    }
    if (u != null && v != null) {
      writeColumns(u, svd.getU(null, false), order);
      writeColumns(v, svd.getV(null, false), order);
    }
    return true;
  }

  /** The library squares elements, so they are brought near 1 by an exact power of two. */
  private static DMatrixRMaj scaled(Block a, int exponent) {
    DMatrixRMaj matrix = new DMatrixRMaj((int) a.rows(), (int) a.columns());
    for (int row = 0; row < a.rows(); row++) {
      for (int column = 0; column < a.columns(); column++) {
        matrix.set(row, column, Math.scalb(a.get(row, column), exponent));
      }
    }
    return matrix;
  }

  private static void writeColumns(Block target, DMatrixRMaj source, int[] order) {
    for (int row = 0; row < source.numRows; row++) {
      for (int column = 0; column < order.length; column++) {
        target.set(row, column, source.get(row, order[column]));
      }
    }
  }

  private static int[] ascending(int count, IntToDoubleFunction key) {
    return IntStream.range(0, count)
        .boxed()
        .sorted(Comparator.comparingDouble(key::applyAsDouble))
        .mapToInt(Integer::intValue)
        .toArray();
  }
}
