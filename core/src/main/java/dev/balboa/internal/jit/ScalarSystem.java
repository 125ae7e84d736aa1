package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A square matrix of expressions with right sides beside it, on which the steps of a solver are
 * unrolled.
 */
final class ScalarSystem {
  private final DType type;
  private final int side;
  private final Expr[][] rows;
  private final List<Expr> checks;

  /**
   * Takes the matrix, and perhaps right sides.
   *
   * @param checks gets masks, all of which hold if the result is sound
   */
  ScalarSystem(List<ScalarTensor> parts, List<Expr> checks) {
    this.type = parts.getFirst().dtype();
    this.side = parts.getFirst().size(0);
    this.checks = checks;
    this.rows = new Expr[side][];
    Arrays.setAll(
        rows,
        i ->
            parts.stream()
                .flatMap(x -> x.stored().subList(i * x.size(1), (i + 1) * x.size(1)).stream())
                .toArray(Expr[]::new));
  }

  /** Returns the solutions, by Gaussian elimination with partial pivoting. */
  List<Expr> solve() {
    eliminate();
    return substitute(false);
  }

  /** Returns the determinant, as a double. */
  Expr determinant() {
    Expr product = Expr.constant(Lane.DOUBLE, 1);
    for (Expr swaps : eliminate()) {
      product = swaps.select(product.neg(), product);
    }
    for (int step = 0; step < side; step++) {
      product = product.mul(rows[step][step].to(Lane.DOUBLE));
      checks.add(product.abs().gt(Double.MIN_NORMAL).and(isFinite(product.abs())));
    }
    return product;
  }

  /**
   * Leaves an upper triangle, and returns for each possible exchange of rows whether it was made.
   */
  private List<Expr> eliminate() {
    List<Expr> exchanges = new ArrayList<>();
    for (int step = 0; step < side; step++) {
      for (int row = step + 1; row < side; row++) {
        exchanges.add(exchangeIfLarger(step, row));
      }
      checkPivot(step);
      for (int row = step + 1; row < side; row++) {
        subtractRow(row, step, rows[row][step].div(rows[step][step]), step + 1, rows[row].length);
      }
    }
    return exchanges;
  }

  /** Returns the solutions for one triangle of the matrix. */
  List<Expr> substitute(boolean isLower) {
    for (int done = 0; done < side; done++) {
      int step = isLower ? done : side - 1 - done;
      Expr[] solved = rows[step];
      for (int column = side; column < solved.length; column++) {
        solved[column] = solved[column].div(solved[step]);
      }
      for (int later = done + 1; later < side; later++) {
        int row = isLower ? later : side - 1 - later;
        subtractRow(row, step, rows[row][step], side, solved.length);
      }
    }
    List<Expr> solutions =
        Arrays.stream(rows).flatMap(row -> Arrays.stream(row).skip(side)).toList();
    checks.add(isFinite(solutions.stream().reduce(Expr::add).orElseThrow().abs()));
    return solutions;
  }

  /** Returns the Cholesky factor of the symmetric matrix that the lower triangle defines. */
  List<Expr> cholesky() {
    for (int step = 0; step < side; step++) {
      Expr square = rows[step][step];
      checks.add(isOrdinary(square));
      Arrays.fill(rows[step], step, side, square.like(0));
      rows[step][step] = square.sqrt();
      for (int row = step + 1; row < side; row++) {
        rows[row][step] = rows[row][step].div(rows[step][step]);
        Expr factor = rows[row][step].neg();
        for (int column = step + 1; column <= row; column++) {
          rows[row][column] = factor.mulAdd(rows[column][step], rows[row][column]);
        }
      }
    }
    return Arrays.stream(rows).flatMap(Arrays::stream).toList();
  }

  private Expr exchangeIfLarger(int step, int row) {
    Expr swaps = rows[row][step].abs().gt(rows[step][step].abs());
    for (int column = step; column < rows[row].length; column++) {
      Expr upper = rows[step][column];
      rows[step][column] = swaps.select(rows[row][column], upper);
      rows[row][column] = swaps.select(upper, rows[row][column]);
    }
    return swaps;
  }

  /**
   * A pivot as small as the rounding errors of the terms that left it may stand for a singular
   * matrix. No multiplier is above 1, so the elements above the pivot bound those terms.
   */
  private void checkPivot(int step) {
    Expr pivot = rows[step][step].abs();
    Expr terms = pivot;
    for (int row = 0; row < step; row++) {
      terms = terms.add(rows[row][step].abs());
    }
    checks.add(isOrdinary(pivot).and(pivot.gt(terms.mul(4 * side * type.finfo().eps()))));
  }

  private void subtractRow(int row, int other, Expr times, int start, int end) {
    Expr factor = times.neg();
    for (int column = start; column < end; column++) {
      rows[row][column] = factor.mulAdd(rows[other][column], rows[row][column]);
    }
  }

  private Expr isOrdinary(Expr magnitude) {
    return magnitude.gt(type.finfo().smallestNormal()).and(isFinite(magnitude));
  }

  private static Expr isFinite(Expr magnitude) {
    return magnitude.lt(Double.POSITIVE_INFINITY);
  }
}
