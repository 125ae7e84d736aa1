package dev.balboa.internal.cpu.linalg;

import static dev.balboa.internal.cpu.linalg.TriangularSolveKernel.LEAF;

import dev.balboa.internal.tensor.Workspace;

/**
 * The QR factorisation by Householder reflections, with LAPACK's choice of signs.
 *
 * <p>A group of reflections is {@code I - V T V'} with a triangular {@code T}, so matrix products
 * apply it. The groups are narrow, since the cost of {@code T} grows with their width.
 */
public final class HouseholderQr {
  private static final int GROUP = 6 * LEAF;

  /** Squares of magnitudes within this many doublings of 1 can be summed even in float32. */
  private static final int SAFE_EXPONENT = 40;

  private final VectorArithmetic lines;

  /** Column-major. It becomes R, with zeros below the diagonal. */
  private final MatrixView a;

  /** Column-major, with ones on the diagonal and zeros above it. */
  private final MatrixView vectors;

  /** The {@code T} of each group, one below the other. */
  private final MatrixView triangles;

  /** Factorises a copy of a matrix. The result is valid while the workspace is open. */
  public HouseholderQr(Workspace work, MatrixView matrix) {
    long steps = matrix.steps();
    lines = matrix.lines();
    a = matrix.transposed().copy(work).transposed();
    vectors = a.temporary(work, steps, a.rows()).transposed();
    vectors.clearAbove();
    triangles = a.temporary(work, steps, Math.min(steps, GROUP));
    triangles.fill(0);
    for (long first = 0; first < steps; first += GROUP) {
      Group group = groupAt(first);
      factorise(a.from(first, first).left(group.width()), group);
      group.transposed().applyTo(a.from(first, first + group.width()));
    }
  }

  /** Returns R, with as many rows as the diagonal is long. */
  public MatrixView r() {
    return a.top(a.steps());
  }

  /** Writes as many of the first columns of Q as the target has, which is at least R's rows. */
  public void writeQ(MatrixView q) {
    q.fill(0);
    q.setDiagonal(1);
    for (long first = Math.floorDiv(a.steps() - 1, GROUP) * GROUP; first >= 0; first -= GROUP) {
      groupAt(first).applyTo(q.from(first, first));
    }
  }

  /** The product {@code I - V T V'} of some reflections. */
  private record Group(MatrixView v, MatrixView t) {
    long width() {
      return v.columns();
    }

    Group first(long count) {
      return new Group(v.left(count), t.top(count).left(count));
    }

    Group after(long count) {
      return new Group(v.from(count, count), t.from(count, count));
    }

    Group transposed() {
      return new Group(v, t.transposed());
    }

    void applyTo(MatrixView target) {
      try (Workspace work = new Workspace()) {
        MatrixView projected = v.temporary(work, width(), target.columns());
        projected.setProduct(v.transposed(), target);
        MatrixView weighted = v.temporary(work, width(), target.columns());
        weighted.setProduct(t.negated(work), projected);
        target.addProduct(v, weighted);
      }
    }
  }

  private Group groupAt(long first) {
    long width = Math.min(GROUP, a.steps() - first);
    return new Group(
        vectors.from(first, first).left(width), triangles.from(first, 0).top(width).left(width));
  }

  private void factorise(MatrixView part, Group group) {
    if (group.width() <= LEAF) {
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
