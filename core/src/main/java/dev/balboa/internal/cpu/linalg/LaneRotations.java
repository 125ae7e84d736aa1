package dev.balboa.internal.cpu.linalg;

import static dev.balboa.internal.cpu.linalg.MatrixLanes.kernel;
import static dev.balboa.internal.cpu.linalg.MatrixLanes.unless;

import dev.balboa.DType;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.TileCopy;
import dev.balboa.kernels.TileKernel;
import dev.balboa.kernels.formula.Expr;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Factorises {@link MatrixLanes} by plane rotations, which need no pivots and so no branches. Each
 * matrix has a spare square to its right, in which the product of the rotations builds up.
 */
public final class LaneRotations {
  /** Past this side, Jacobi's sweeps cost more than a reduction to tridiagonal form does. */
  public static final int LARGEST_SYMMETRIC = 8;

  private static final int MOST_SWEEPS = 16;
  private static final PerType<Steps> STEPS = new PerType<>(Steps::new);

  private final MatrixLanes lanes;
  private final Steps steps;
  private final int count;
  private final int rows;
  private final int columns;
  private final Matrix cosine;
  private final Matrix sine;
  private final Matrix largest;

  /** Takes matrices that have a spare column for each row. */
  public LaneRotations(MatrixLanes lanes) {
    this.lanes = lanes;
    this.steps = STEPS.get(lanes.lines().type());
    this.count = lanes.count();
    this.rows = lanes.rows();
    this.columns = lanes.width() - rows;
    this.cosine = lanes.spare(0);
    this.sine = lanes.spare(1);
    this.largest = lanes.spare(2);
    for (int row = 0; row < rows; row++) {
      lanes.fill(rows, lanes.along(row, columns), 0);
      lanes.fill(1, lanes.same(row, columns + row), 1);
    }
  }

  /** Writes the reduced Q and R, by Givens's method. */
  public void qr(MatrixStack q, MatrixStack r, long first) {
    measure();
    for (int step = 0; step < Math.min(rows, columns); step++) {
      for (int row = step + 1; row < rows; row++) {
        Matrix pivot = lanes.same(step, step);
        Matrix other = lanes.same(row, step);
        steps.givens.run(
            1, count, cosine, sine, pivot, other, lanes.doubts(), pivot, other, lanes.doubts());
        rotate(lanes.width() - step - 1, lanes.along(step, step + 1), lanes.along(row, step + 1));
      }
    }
    lanes.write(r, first, 0);
    lanes.write(q, first, row -> lanes.down(0, columns + row));
  }

  /**
   * Writes the ascending eigenvalues of the matrices that the lower triangles define, by Jacobi's
   * method.
   */
  public void eigh(MatrixStack values, @Nullable MatrixStack vectors, long first) {
    for (int row = 1; row < rows; row++) {
      TileCopy.of(lanes.lines().size()).copy(row, count, lanes.down(0, row), lanes.along(row, 0));
    }
    measure();
    int width = vectors == null ? rows : 2 * rows;
    for (int sweep = 0; sweep < MOST_SWEEPS && !isDiagonal(); sweep++) {
      sweep(width);
    }
    steps.doubtUnlessZero.run(1, count, lanes.doubts(), lanes.doubts(), largestOffDiagonal());
    sortByDiagonal(width - rows);
    Matrix start = lanes.same(0, 0);
    long step = lanes.same(1, 1).address() - start.address();
    lanes.write(values, first, _ -> new Matrix(start.address(), step, start.columnStride()));
    if (vectors != null) {
      lanes.write(vectors, first, row -> lanes.down(0, columns + row));
    }
  }

  /**
   * A matrix that is diagonal already turns by exactly 0, so its results do not depend on its
   * neighbours.
   */
  private void sweep(int width) {
    for (int q = 1; q < rows; q++) {
      for (int p = 0; p < q; p++) {
        steps.jacobi.run(
            1, count, cosine, sine, lanes.same(p, p), lanes.same(q, q), lanes.same(q, p), largest);
        rotate(width, lanes.along(p, 0), lanes.along(q, 0));
        rotate(rows, lanes.down(0, p), lanes.down(0, q));
        steps.clear.run(1, count, lanes.same(p, q), lanes.same(q, p));
      }
    }
  }

  private boolean isDiagonal() {
    Matrix rest = largestOffDiagonal();
    for (int lane = 0; lane < count; lane++) {
      if (lanes.lines().get(rest.from(0, lane).address()) != 0 && !lanes.isDoubtful(lane)) {
        return false;
      }
    }
    return true;
  }

  /** The result takes the sine's place. */
  private Matrix largestOffDiagonal() {
    lanes.fill(1, sine, 0);
    for (int row = 1; row < rows; row++) {
      steps.largest.run(row, count, sine, sine, lanes.along(row, 0));
    }
    return sine;
  }

  private void sortByDiagonal(int width) {
    for (int p = 0; p < rows; p++) {
      for (int q = p + 1; q < rows; q++) {
        Matrix low = lanes.same(p, p);
        Matrix high = lanes.same(q, q);
        Matrix upper = lanes.along(p, columns);
        Matrix lower = lanes.along(q, columns);
        steps.order.run(width, count, upper, lower, upper, lower, low, high);
        steps.order.run(1, count, low, high, low, high, low, high);
      }
    }
  }

  /** Finds each matrix's largest magnitude, and doubts those whose squares would not be safe. */
  private void measure() {
    lanes.fill(1, largest, 0);
    for (int row = 0; row < rows; row++) {
      steps.largest.run(columns, count, largest, largest, lanes.along(row, 0));
    }
    steps.doubtUnlessSafe.run(1, count, lanes.doubts(), lanes.doubts(), largest);
  }

  private void rotate(int length, Matrix one, Matrix other) {
    steps.rotate.run(length, count, one, other, one, other, cosine, sine);
  }

  /** The kernels for one type. */
  private static final class Steps {
    final TileKernel givens;
    final TileKernel jacobi;
    final TileKernel rotate;
    final TileKernel clear;
    final TileKernel order;
    final TileKernel largest;
    final TileKernel doubtUnlessSafe;
    final TileKernel doubtUnlessZero;
    private final double epsilon;

    /**
     * The square of a magnitude from this to its inverse is a normal number, with digits to spare.
     */
    private final double leastSafe;

    Steps(DType type) {
      epsilon = type.finfo().eps();
      leastSafe = Math.sqrt(type.finfo().smallestNormal()) / epsilon;
      Expr zero = Expr.constant(Types.element(type).lane(), 0);
      givens = kernel(type, "givens", 3, x -> givens(x.get(0), x.get(1), x.get(2)));
      jacobi = kernel(type, "jacobi", 4, x -> jacobi(x.get(1).sub(x.get(0)), x.get(2), x.get(3)));
      rotate = kernel(type, "rotate", 4, x -> rotated(x.get(0), x.get(1), x.get(2), x.get(3)));
      clear = kernel(type, "clear", 0, _ -> List.of(zero, zero));
      order =
          kernel(
              type,
              "order",
              4,
              x -> MatrixLanes.exchanged(x.get(3).lt(x.get(2)), x.get(0), x.get(1)));
      largest = kernel(type, "largest", 2, x -> List.of(x.get(0).max(x.get(1).abs())));
      doubtUnlessSafe =
          kernel(type, "doubtUnlessSafe", 2, x -> List.of(unless(isSafe(x.get(1)), x.get(0))));
      doubtUnlessZero =
          kernel(type, "doubtUnlessZero", 2, x -> List.of(unless(x.get(1).eq(0), x.get(0))));
    }

    /** Returns the cosine and sine that leave b 0, what they leave of a and b, and the doubt. */
    private List<Expr> givens(Expr a, Expr b, Expr doubt) {
      Expr isDone = b.eq(0);
      Expr length = a.mul(a).add(b.mul(b)).sqrt();
      return List.of(
          isDone.select(a.like(1), a.div(length)),
          isDone.select(b, b.div(length).neg()),
          isDone.select(a, length),
          b.like(0),
          unless(isDone.or(isSafe(length)), doubt));
    }

    /** Returns the cosine and sine of the smaller angle that clears an element off the diagonal. */
    private List<Expr> jacobi(Expr gap, Expr element, Expr largest) {
      Expr twice = element.add(element);
      Expr root = gap.mul(gap).add(twice.mul(twice)).sqrt();
      Expr isNegligible = element.abs().le(largest.mul(epsilon / 16));
      Expr tangent =
          isNegligible.select(
              gap.like(0), twice.div(gap.lt(0).select(gap.sub(root), gap.add(root))));
      Expr cosine = gap.like(1).div(tangent.mul(tangent).add(1).sqrt());
      return List.of(cosine, tangent.mul(cosine));
    }

    private static List<Expr> rotated(Expr one, Expr other, Expr cosine, Expr sine) {
      return List.of(one.mul(cosine).sub(other.mul(sine)), one.mul(sine).add(other.mul(cosine)));
    }

    private Expr isSafe(Expr magnitude) {
      return magnitude.gt(leastSafe).and(magnitude.lt(1 / leastSafe));
    }
  }
}
