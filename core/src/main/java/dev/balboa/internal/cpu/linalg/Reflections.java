package dev.balboa.internal.cpu.linalg;

import dev.balboa.internal.tensor.Workspace;

/**
 * An orthogonal matrix, as a product of Householder reflections.
 *
 * <p>A group of them is {@code I - V T V'} with a triangular {@code T}, so matrix products apply
 * it, on all the workers. The groups are narrow, since the cost of {@code T} grows with their
 * width.
 *
 * @param vectors column-major, with ones on the diagonal and zeros above it
 * @param triangles the {@code T} of each group, one below the other
 */
record Reflections(MatrixView vectors, MatrixView triangles) {
  static final int GROUP = 4 * TriangularSolveKernel.LEAF;

  /** Returns room for as many reflections as a matrix has columns, of its height. */
  static Reflections like(Workspace work, MatrixView a) {
    MatrixView vectors = a.temporary(work, a.columns(), a.rows()).transposed();
    vectors.clearAbove();
    MatrixView triangles = a.temporary(work, a.columns(), Math.min(a.columns(), GROUP));
    triangles.fill(0);
    return new Reflections(vectors, triangles);
  }

  /**
   * Returns the reflections that LAPACK has left below a matrix's diagonal, and as a row of
   * factors.
   */
  static Reflections fromLapack(Workspace work, MatrixView packed, MatrixView factors) {
    Reflections all = like(work, packed);
    for (long first = 0; first < packed.columns(); first += GROUP) {
      Group group = all.groupAt(first);
      group.takeFromLapack(packed.from(first, first).left(group.width()), factors.from(0, first));
    }
    return all;
  }

  /** The product {@code I - V T V'} of some reflections. */
  record Group(MatrixView v, MatrixView t) {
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
      applyTo(target, target.rows());
    }

    /** Multiplies a matrix of which only the first so many rows are not 0. */
    void applyTo(MatrixView target, long usedRows) {
      try (Workspace work = new Workspace()) {
        MatrixView projected = v.temporary(work, width(), target.columns());
        projected.setProduct(v.top(usedRows).transposed(), target.top(usedRows));
        MatrixView weighted = v.temporary(work, width(), target.columns());
        weighted.setProduct(t.negated(work), projected);
        target.addProduct(v, weighted);
      }
    }

    /** Fills V and T from vectors that lie below a diagonal, and a row of their factors. */
    void takeFromLapack(MatrixView packed, MatrixView factors) {
      v.copyFrom(packed);
      v.clearAbove();
      v.setDiagonal(1);
      int width = (int) width();
      try (Workspace work = new Workspace()) {
        MatrixView overlaps = v.temporary(work, width, width);
        overlaps.setProduct(v.transposed(), v);
        double[][] found = new double[width][];
        for (int step = 0; step < width; step++) {
          found[step] = nextColumn(found, step, factors.get(0, step), overlaps);
          for (int row = 0; row <= step; row++) {
            t.set(row, step, found[step][row]);
          }
        }
      }
    }

    private static double[] nextColumn(
        double[][] columns, int step, double factor, MatrixView overlaps) {
      double[] column = new double[step + 1];
      for (int earlier = 0; earlier < step; earlier++) {
        double weight = factor * overlaps.get(step, earlier);
        double[] other = columns[earlier];
        for (int row = 0; row < other.length; row++) {
          column[row] -= weight * other[row];
        }
      }
      column[step] = factor;
      return column;
    }
  }

  Group groupAt(long first) {
    long width = Math.min(GROUP, vectors.columns() - first);
    return new Group(
        vectors.from(first, first).left(width), triangles.from(first, 0).top(width).left(width));
  }

  /** Returns where the group starts that acts first in a product from the left. */
  long lastGroup() {
    return Math.floorDiv(vectors.columns() - 1, GROUP) * GROUP;
  }

  /** Multiplies from the left a matrix of which only the first so many rows are not 0. */
  void applyTo(MatrixView target, long usedRows) {
    for (long first = lastGroup(); first >= 0; first -= GROUP) {
      groupAt(first)
          .applyTo(
              target.from(first, 0), (first == lastGroup() ? usedRows : target.rows()) - first);
    }
  }
}
