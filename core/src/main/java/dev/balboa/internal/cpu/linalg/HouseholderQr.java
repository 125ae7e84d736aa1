package dev.balboa.internal.cpu.linalg;

import static dev.balboa.DType.FLOAT64;
import static dev.balboa.internal.cpu.linalg.TriangularSolveKernel.LEAF;

import dev.balboa.Shape;
import dev.balboa.ffi.Lapack;
import dev.balboa.internal.cpu.linalg.Reflections.Group;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Workers;

/**
 * The QR factorisation by Householder reflections, with LAPACK's choice of signs. It halves the
 * columns, so that matrix products do most of the work.
 */
public final class HouseholderQr {

  /** Squares of magnitudes within this many doublings of 1 can be summed even in float32. */
  private static final int SAFE_EXPONENT = 40;

  /** LAPACK takes so many columns at a time, where it is there. */
  private static final int LIBRARY_PANEL = 2 * LEAF;

  /** So many elements of a tall matrix stay in the level 2 cache. */
  private static final long BAND = 1 << 16;

  private final VectorArithmetic lines;

  /** Column-major. It becomes R, with zeros below the diagonal. */
  private final MatrixView a;

  private final Reflections q;

  /** Factorises a copy of a matrix. The result is valid while the workspace is open. */
  public HouseholderQr(Workspace work, MatrixView matrix) {
    lines = matrix.lines();
    a = matrix.copyByColumns(work);
    q = Reflections.like(work, a.left(a.steps()));
    for (long first = 0; first < a.steps(); first += Reflections.GROUP) {
      Group group = q.groupAt(first);
      factorise(a.from(first, first).left(group.width()), group);
      group.transposed().applyTo(a.from(first, first + group.width()));
    }
  }

  /**
   * Returns an R alone, of a matrix that is not wide. The workers factorise bands of a tall one,
   * and the R of all their Rs is that of the whole.
   */
  static MatrixView triangleOf(Workspace work, MatrixView a) {
    long n = a.columns();
    long bands = a.rows() / Math.max(8 * n, BAND / Math.max(n, 1));
    if (bands < 2) {
      return n > 0 && n <= Reflections.GROUP && a.suitsLibrary()
          ? triangleByLibrary(work, a)
          : new HouseholderQr(work, a).r();
    }
    MatrixView stacked = a.temporary(work, bands * n, n);
    long height = a.rows() / bands;
    Workers.split(
        bands,
        0.1 * height * n * n,
        (first, last) -> {
          for (long band = first; band < last; band++) {
            try (Workspace own = new Workspace()) {
              MatrixView rest = a.from(band * height, 0);
              stacked
                  .from(band * n, 0)
                  .top(n)
                  .copyFrom(triangleOf(own, band == bands - 1 ? rest : rest.top(height)));
            }
          }
        });
    return triangleOf(work, stacked);
  }

  /** As above, for a float64 tensor. */
  public static Dense triangleOf(Dense a) {
    Dense result = Dense.allocate(FLOAT64, Shape.matrix(a.size(1), a.size(1)));
    try (Workspace work = new Workspace()) {
      MatrixStack.writing(work, result, FLOAT64, 0)
          .get(0)
          .copyFrom(triangleOf(work, MatrixStack.reading(work, a, FLOAT64).get(0)));
    }
    return result;
  }

  private static MatrixView triangleByLibrary(Workspace work, MatrixView a) {
    MatrixView packed = a.copyByColumns(work);
    new Lapack(work::temporary)
        .geqrf(packed.forLapack(), a.temporary(work, 1, a.columns()).address(0, 0));
    MatrixView r = packed.top(a.columns());
    r.transposed().clearAbove();
    return r;
  }

  /** Returns R, with as many rows as the diagonal is long. */
  public MatrixView r() {
    return a.top(a.steps());
  }

  /** Writes as many of the first columns of Q as the target has, which is at least R's rows. */
  public void writeQ(MatrixView target) {
    target.fill(0);
    target.setDiagonal(1);
    for (long first = q.lastGroup(); first >= 0; first -= Reflections.GROUP) {
      q.groupAt(first)
          .applyTo(
              target.from(first, first),
              (first == q.lastGroup() ? target.steps() : target.rows()) - first);
    }
  }

  /** Writes the product of the first columns of Q and a square matrix. */
  void writeQTimes(MatrixView result, MatrixView factor) {
    result.top(factor.rows()).copyFrom(factor);
    result.from(factor.rows(), 0).fill(0);
    q.applyTo(result, factor.rows());
  }

  private void factorise(MatrixView part, Group group) {
    if (group.width() <= LIBRARY_PANEL && part.rows() > LEAF && part.suitsLibrary()) {
      factoriseByLibrary(part, group);
      return;
    } else if (group.width() <= LEAF) {
      factorisePanel(part, group);
      return;
    }
    long half = TriangularSolveKernel.half(group.width());
    Group early = group.first(half);
    Group late = group.after(half);
    factorise(part.left(half), early);
    early.transposed().applyTo(part.from(0, half));
    factorise(part.from(half, half), late);
    try (Workspace work = new Workspace()) {
      MatrixView overlaps = part.temporary(work, half, late.width());
      overlaps.setProduct(early.v().from(half, 0).transposed(), late.v());
      MatrixView weighted = part.temporary(work, half, late.width());
      weighted.setProduct(early.t(), overlaps);
      group.t().top(half).from(0, half).subtractProduct(weighted, late.t());
    }
  }

  private static void factoriseByLibrary(MatrixView part, Group group) {
    try (Workspace work = new Workspace()) {
      MatrixView factors = part.temporary(work, 1, group.width());
      new Lapack(work::temporary).geqrf(part.forLapack(), factors.address(0, 0));
      group.takeFromLapack(part, factors);
      part.transposed().clearAbove();
    }
  }

  private void factorisePanel(MatrixView part, Group group) {
    MatrixView v = group.v();
    MatrixView t = group.t();
    for (long step = 0; step < group.width(); step++) {
      long length = part.rows() - step;
      long vector = v.address(step, step);
      double tau = reflect(part.from(step, step).left(1), v.from(step, step).left(1));
      for (long column = step + 1; column < group.width(); column++) {
        // The diagonal of T is not yet in use, and the kernel takes its factor from memory.
        t.set(step, step, tau * lines.dot(length, vector, part.address(step, column)));
        lines.subtractMultiple(length, part.address(step, column), vector, t.address(step, step));
      }
      t.set(step, step, tau);
      for (long earlier = 0; earlier < step; earlier++) {
        double weight = tau * lines.dot(length, vector, v.address(step, earlier));
        for (long row = 0; row <= earlier; row++) {
          t.set(row, step, t.get(row, step) - weight * t.get(row, earlier));
        }
      }
    }
  }

  /**
   * Finds the reflection {@code I - tau v v'} that leaves only the first element of a column,
   * applies it to that column, and returns tau.
   */
  private double reflect(MatrixView column, MatrixView v) {
    v.copyFrom(column);
    column.from(1, 0).fill(0);
    double largestBelow = v.from(1, 0).largest();
    if (largestBelow == 0) {
      v.set(0, 0, 1);
      return 0;
    }
    // What is left of a dependent column shrinks with every step, down to subnormal numbers.
    int exponent = Math.getExponent(Math.max(largestBelow, Math.abs(v.get(0, 0))));
    if (Math.abs(exponent) > SAFE_EXPONENT) {
      v.scale(-exponent);
    } else {
      exponent = 0;
    }
    double head = v.get(0, 0);
    double norm = Math.sqrt(lines.dot(v.rows(), v.address(0, 0), v.address(0, 0)));
    double reflected = head >= 0 ? -norm : norm;
    column.set(0, 0, Math.scalb(reflected, exponent));
    v.set(0, 0, head - reflected);
    lines.divide(v.rows() - 1, v.address(1, 0), v.address(0, 0));
    v.set(0, 0, 1);
    return (reflected - head) / reflected;
  }
}
