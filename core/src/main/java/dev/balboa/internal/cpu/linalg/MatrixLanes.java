package dev.balboa.internal.cpu.linalg;

import dev.balboa.DType;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.TileCopy;
import dev.balboa.kernels.TileKernel;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/**
 * Many small matrices, of which each takes one lane: an element's values in all of them lie side by
 * side. Every step is then one vector loop for the lot.
 *
 * <p>A matrix on which a step may have gone wrong is marked as doubtful, and must be done again
 * alone.
 */
public final class MatrixLanes {
  private static final PerType<Steps> STEPS = new PerType<>(Steps::new);

  /** The largest element, the determinant, the doubts, and those of {@link #spare}. */
  private static final int SPARE = 6;

  private final Steps steps;
  private final VectorArithmetic lines;
  private final int count;
  private final int rows;
  private final int width;

  /** Each row is an element. The matrices' own come first, and then the spare ones. */
  private final Matrix elements;

  private final Matrix largest;
  private final Matrix determinant;
  private final Matrix doubts;

  /** Makes room for so many matrices, whose rows have some width. */
  MatrixLanes(Scratch scratch, VectorArithmetic lines, int count, int rows, int width) {
    this.steps = STEPS.get(lines.type());
    this.lines = lines;
    this.count = count;
    this.rows = rows;
    this.width = width;
    long bytes = TileCopy.spreadOverCache((long) count * lines.size());
    this.elements =
        new Matrix(scratch.allocate((rows * width + SPARE) * bytes), bytes, lines.size());
    this.largest = same(rows, 0);
    this.determinant = same(rows, 1);
    this.doubts = same(rows, 2);
    steps.begin.run(1, count, largest, determinant, doubts);
  }

  /** Copies a stack's matrices, from one on, to the columns from one on. */
  public void read(MatrixStack stack, long first, int column) {
    for (int row = 0; row < rows; row++) {
      TileCopy.of(lines.size())
          .copy((int) stack.columns(), count, along(row, column), stack.rowAcross(first, row));
    }
  }

  /** Copies the columns from one on to a stack's matrices. */
  public void write(MatrixStack stack, long first, int column) {
    write(stack, first, row -> along(row, column));
  }

  /** Copies to each row of a stack's matrices the elements that a function picks. */
  void write(MatrixStack stack, long first, IntFunction<Matrix> source) {
    for (int row = 0; row < stack.rows(); row++) {
      TileCopy.of(lines.size())
          .copy((int) stack.columns(), count, stack.rowAcross(first, row), source.apply(row));
    }
  }

  /** Writes the determinants that {@link #eliminate} has found. */
  public void writeDeterminants(MatrixStack stack, long first) {
    TileCopy.of(lines.size()).copy(1, count, stack.rowAcross(first, 0), determinant);
  }

  /** Makes the square part upper triangular, by Gaussian elimination with partial pivoting. */
  public void eliminate() {
    eliminate(false);
  }

  /** Takes whether the multipliers are results too, which must then follow their rows. */
  private void eliminate(boolean keepsLower) {
    for (int step = 0; step < rows; step++) {
      Matrix pivot = same(step, step);
      for (int row = step + 1; row < rows; row++) {
        Matrix other = same(row, step);
        steps.flipSign.run(1, count, determinant, determinant, pivot, other);
        if (keepsLower) {
          // LAPACK would break a tie by another order of the rows.
          steps.noteTie.run(1, count, doubts, doubts, pivot, other);
          steps.exchange.run(
              step,
              count,
              along(step, 0),
              along(row, 0),
              along(step, 0),
              along(row, 0),
              pivot,
              other);
        }
        Matrix upper = along(step, step + 1);
        Matrix lower = along(row, step + 1);
        steps.exchange.run(width - step - 1, count, upper, lower, upper, lower, pivot, other);
        steps.exchange.run(1, count, pivot, other, pivot, other, pivot, other);
      }
      steps.largest.run(rows - step, count, largest, largest, along(step, step));
      steps.takePivot.run(1, count, determinant, doubts, determinant, doubts, pivot, largest);
      for (int row = step + 1; row < rows; row++) {
        steps.divide.run(1, count, same(row, step), same(row, step), pivot);
        subtractRow(row, step, step + 1, keepsLower ? rows : width);
      }
    }
  }

  /**
   * Writes the LU factors of square matrices that have one spare column.
   *
   * @param permutations the address of each one's row numbers, as longs
   */
  public void factorisePivoted(MatrixStack packed, long permutations, long first) {
    for (int row = 0; row < rows; row++) {
      fill(1, same(row, rows), row);
    }
    eliminate(true);
    write(packed, first, 0);
    for (int row = 0; row < rows; row++) {
      Matrix numbers = same(row, rows);
      for (int lane = 0; lane < count; lane++) {
        Memory.setLong(
            permutations + ((first + lane) * rows + row) * Long.BYTES,
            (long) lines.get(numbers.from(0, lane).address()));
      }
    }
  }

  /** Replaces the columns past the square part by the solutions, once that is upper triangular. */
  public void substitute() {
    for (int step = rows - 1; step >= 0; step--) {
      steps.divide.run(width - rows, count, along(step, rows), along(step, rows), same(step, step));
      for (int row = 0; row < step; row++) {
        subtractRow(row, step, rows, width);
      }
    }
  }

  /** Replaces the lower triangle by its Cholesky factor, and the rest by zeros. */
  public void factoriseSymmetric() {
    for (int step = 0; step < rows; step++) {
      Matrix pivot = same(step, step);
      steps.takeRoot.run(1, count, pivot, doubts, pivot, doubts);
      Matrix below = down(step + 1, step);
      steps.divide.run(rows - step - 1, count, below, below, pivot);
      for (int row = step + 1; row < rows; row++) {
        Matrix rest = along(row, step + 1);
        steps.subtractMultiple.run(row - step, count, rest, rest, below, same(row, step));
      }
      Memory.clear(same(step, step + 1).address(), (rows - step - 1) * elements.rowStride());
    }
  }

  /** Returns how many matrices there are. */
  public int count() {
    return count;
  }

  boolean isDoubtful(int lane) {
    return lines.get(doubts.from(0, lane).address()) != 0;
  }

  int rows() {
    return rows;
  }

  int width() {
    return width;
  }

  VectorArithmetic lines() {
    return lines;
  }

  /** Returns the element that marks the doubtful matrices, by a number that is not 0. */
  Matrix doubts() {
    return doubts;
  }

  /** Returns one of three elements that are free for any use. */
  Matrix spare(int number) {
    return same(rows, 3 + number);
  }

  /** Sets so many elements to a number. */
  void fill(int length, Matrix target, double value) {
    try (Scratch scratch = Scratch.open()) {
      long number = scratch.allocate(lines.size());
      lines.set(number, value);
      TileCopy.of(lines.size()).copy(length, count, target, new Matrix(number, 0, 0));
    }
  }

  /** Returns the elements of a column from a row on. */
  Matrix down(int row, int column) {
    return new Matrix(along(row, column).address(), width * elements.rowStride(), lines.size());
  }

  /**
   * Subtracts from some columns of a row those of another, times its element in that one's column.
   */
  private void subtractRow(int row, int other, int start, int end) {
    Matrix target = along(row, start);
    steps.subtractMultiple.run(
        end - start, count, target, target, along(other, start), same(row, other));
  }

  /** Returns the elements of a row from a column on. */
  Matrix along(int row, int column) {
    return elements.from((long) row * width + column, 0);
  }

  /** Returns one element, repeated for as many rows as a kernel takes. */
  Matrix same(int row, int column) {
    return new Matrix(along(row, column).address(), 0, elements.columnStride());
  }

  /** Returns a doubt, which grows unless a step was sound. */
  static Expr unless(Expr isSound, Expr doubt) {
    return isSound.select(doubt, doubt.like(1));
  }

  static List<Expr> exchanged(Expr swaps, Expr one, Expr other) {
    return List.of(swaps.select(other, one), swaps.select(one, other));
  }

  static TileKernel kernel(
      DType type, String name, int inputs, UnaryOperator<List<Expr>> function) {
    Element element = Types.element(type);
    return TileKernel.of(name, Codelet.of(Collections.nCopies(inputs, element), element, function));
  }

  /** The kernels for one type. A doubt is a number that is not 0. */
  private static final class Steps {
    final TileKernel begin;
    final TileKernel exchange;
    final TileKernel flipSign;
    final TileKernel noteTie;
    final TileKernel largest;
    final TileKernel takePivot;
    final TileKernel takeRoot;
    final TileKernel divide;
    final TileKernel subtractMultiple;
    private final DType type;

    Steps(DType type) {
      this.type = type;
      Expr zero = Expr.constant(Types.element(type).lane(), 0);
      begin = kernel(type, "begin", 0, _ -> List.of(zero, zero.like(1), zero));
      exchange =
          kernel(
              type,
              "exchange",
              4,
              x -> exchanged(x.get(3).abs().gt(x.get(2).abs()), x.get(0), x.get(1)));
      flipSign =
          kernel(
              type,
              "flipSign",
              3,
              x -> List.of(x.get(2).abs().gt(x.get(1).abs()).select(x.get(0).neg(), x.get(0))));
      noteTie =
          kernel(
              type,
              "noteTie",
              3,
              x -> List.of(unless(x.get(2).abs().ne(x.get(1).abs()).or(x.get(1).eq(0)), x.get(0))));
      largest = kernel(type, "largest", 2, x -> List.of(x.get(0).max(x.get(1).abs())));
      takePivot =
          kernel(type, "takePivot", 4, x -> takePivot(x.get(0), x.get(1), x.get(2), x.get(3)));
      takeRoot =
          kernel(
              type,
              "takeRoot",
              2,
              x -> List.of(x.get(0).sqrt(), unless(isOrdinary(x.get(0)), x.get(1))));
      divide = kernel(type, "divide", 2, x -> List.of(x.get(0).div(x.get(1))));
      subtractMultiple =
          kernel(type, "subtractMultiple", 3, x -> List.of(x.get(0).sub(x.get(1).mul(x.get(2)))));
    }

    /** A pivot that is as small as rounding errors are may stand for a singular matrix. */
    private List<Expr> takePivot(Expr determinant, Expr doubt, Expr pivot, Expr largest) {
      Expr product = determinant.mul(pivot);
      Expr isClear =
          pivot.abs().gt(largest.mul(4 * MatrixStack.LARGEST_IN_LANES * type.finfo().eps()));
      return List.of(product, unless(isClear.and(isOrdinary(product.abs())), doubt));
    }

    private Expr isOrdinary(Expr x) {
      return x.gt(type.finfo().smallestNormal()).and(x.lt(Double.POSITIVE_INFINITY));
    }
  }
}
