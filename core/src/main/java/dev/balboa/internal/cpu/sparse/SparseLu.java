package dev.balboa.internal.cpu.sparse;

import dev.balboa.internal.tensor.Dense;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.data.DMatrixSparseTriplet;
import org.ejml.ops.DConvertMatrixStruct;
import org.ejml.sparse.csc.decomposition.lu.LuUpLooking_DSCC;
import org.ejml.sparse.csc.misc.TriangularSolver_DSCC;

/**
 * The LU factors of a square sparse matrix, from EJML, after its rows have been scaled and both
 * axes reordered.
 */
public final class SparseLu {
  private final SparsePattern pattern;
  private final int[] order;
  private final double[] scales;
  private final DMatrixSparseCSC l;
  private final DMatrixSparseCSC u;

  /** The step at which each reordered row became the pivot. */
  private final int[] steps;

  private SparseLu(String op, SparsePattern pattern, double[] values) {
    this.pattern = pattern;
    this.order = NestedDissection.order(pattern);
    this.scales = new double[order.length];
    Arrays.setAll(
        scales,
        row ->
            Math.scalb(
                1.0,
                -Math.getExponent(
                    Arrays.stream(values, pattern.starts[row], pattern.starts[row + 1])
                        .map(Math::abs)
                        .max()
                        .orElse(1))));
    DMatrixSparseCSC matrix = reordered(values);
    LuUpLooking_DSCC lu = new LuUpLooking_DSCC(null);
    if (!lu.decompose(matrix) || hasNoisePivot(matrix, lu.getU())) {
      throw new IllegalArgumentException(
          "%s: the matrix of %s is singular, or not finite.".formatted(op, pattern));
    }
    this.l = lu.getL();
    this.u = lu.getU();
    this.steps = lu.getPinv();
  }

  /** Returns the factors, which are kept with the values for the next call. */
  public static SparseLu of(String op, SparsePattern pattern, Dense values) {
    if (values.derived() instanceof SparseLu known && known.pattern.equals(pattern)) {
      return known;
    }
    SparseLu lu = new SparseLu(op, pattern, values.toDoubleArray());
    values.setDerived(lu);
    return lu;
  }

  private DMatrixSparseCSC reordered(double[] values) {
    int n = order.length;
    int[] places = new int[n];
    IntStream.range(0, n).forEach(i -> places[order[i]] = i);
    DMatrixSparseTriplet entries = new DMatrixSparseTriplet(n, n, values.length);
    for (int row : order) {
      for (int at = pattern.starts[row]; at < pattern.starts[row + 1]; at++) {
        entries.addItem(places[row], places[pattern.indices[at]], values[at] * scales[row]);
      }
    }
    return DConvertMatrixStruct.convert(entries, (DMatrixSparseCSC) null);
  }

  /**
   * A pivot is the last entry of its column. One that rounding alone could have left counts as 0.
   */
  private static boolean hasNoisePivot(DMatrixSparseCSC matrix, DMatrixSparseCSC u) {
    double noise = 0x1p-52 * 8 * Math.sqrt(matrix.numCols);
    return IntStream.range(0, matrix.numCols)
        .anyMatch(j ->
            !(Math.abs(u.nz_values[u.col_idx[j + 1] - 1])
                > noise
                    * Arrays.stream(matrix.nz_values, matrix.col_idx[j], matrix.col_idx[j + 1])
                        .map(Math::abs)
                        .max()
                        .orElse(0)));
  }

  /** Replaces a right side of the matrix by the solution. */
  public void solve(double[] b) {
    double[] x = new double[b.length];
    for (int i = 0; i < x.length; i++) {
      x[steps[i]] = b[order[i]] * scales[order[i]];
    }
    TriangularSolver_DSCC.solveL(l, x);
    TriangularSolver_DSCC.solveU(u, x);
    for (int i = 0; i < x.length; i++) {
      b[order[i]] = x[i];
    }
  }

  /** Replaces a right side of the matrix's transpose by the solution. */
  public void solveTransposed(double[] b) {
    double[] x = new double[b.length];
    for (int j = 0; j < x.length; j++) {
      int pivot = u.col_idx[j + 1] - 1;
      double rest = b[order[j]];
      for (int at = u.col_idx[j]; at < pivot; at++) {
        rest -= u.nz_values[at] * x[u.nz_rows[at]];
      }
      x[j] = rest / u.nz_values[pivot];
    }
    TriangularSolver_DSCC.solveTranL(l, x);
    for (int i = 0; i < x.length; i++) {
      b[order[i]] = x[steps[i]] * scales[order[i]];
    }
  }
}
