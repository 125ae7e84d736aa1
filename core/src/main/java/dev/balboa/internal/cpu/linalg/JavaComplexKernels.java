package dev.balboa.internal.cpu.linalg;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The complex factorisations for a machine without LAPACK, all by plane rotations. They are plain,
 * and far slower.
 */
final class JavaComplexKernels implements ComplexKernels {
  private static final double EPSILON = 0x1p-52;
  private static final int MOST_SWEEPS = 60;

  @Override
  public List<ComplexMatrix> eig(ComplexMatrix a, boolean vectors) {
    int exponent = a.normalise();
    ComplexSchur schur = new ComplexSchur(a);
    if (!schur.iterate()) {
      return List.of();
    }
    ComplexMatrix values = schur.eigenvalues().scale(exponent);
    return vectors ? List.of(values, schur.eigenvectors()) : List.of(values);
  }

  @Override
  public List<ComplexMatrix> eigh(ComplexMatrix a, boolean vectors) {
    int exponent = a.normalise();
    ComplexSchur schur = new ComplexSchur(a);
    if (!schur.iterate()) {
      return List.of();
    }
    int[] order = EjmlMatrices.ascending(a.rows, i -> a.get(i, i).real());
    ComplexMatrix values =
        ComplexMatrix.ofReals(IntStream.of(order).mapToDouble(i -> a.get(i, i).real()).toArray())
            .scale(exponent);
    return vectors ? List.of(values, schur.basis().columnsIn(order)) : List.of(values);
  }

  /** One-sided Jacobi: rotates pairs of columns until all are orthogonal. */
  @Override
  public List<ComplexMatrix> svd(ComplexMatrix a, boolean vectors) {
    if (a.rows < a.columns) {
      List<ComplexMatrix> turned = svd(a.adjoint(), vectors);
      return turned.size() < 3 ? turned : List.of(turned.get(0), turned.get(2), turned.get(1));
    }
    int exponent = a.normalise();
    ComplexMatrix v = ComplexMatrix.identity(a.columns, a.columns);
    for (int sweep = 0; sweep(a, v); sweep++) {
      if (sweep == MOST_SWEEPS) {
        return List.of();
      }
    }
    double[] lengths =
        IntStream.range(0, a.columns).mapToDouble(j -> Math.sqrt(a.dot(j, j).real())).toArray();
    int[] order = EjmlMatrices.ascending(a.columns, j -> -lengths[j]);
    ComplexMatrix values =
        ComplexMatrix.ofReals(IntStream.of(order).mapToDouble(j -> lengths[j]).toArray())
            .scale(exponent);
    return vectors
        ? List.of(values, directionsOf(a.columnsIn(order)), v.columnsIn(order))
        : List.of(values);
  }

  /** Returns whether any pair was not yet orthogonal. */
  private static boolean sweep(ComplexMatrix a, ComplexMatrix v) {
    boolean rotated = false;
    for (int q = 1; q < a.columns; q++) {
      for (int p = 0; p < q; p++) {
        double first = a.dot(p, p).real();
        double second = a.dot(q, q).real();
        ComplexNumber overlap = a.dot(p, q);
        if (overlap.abs()
            > EPSILON * Math.max(Math.sqrt(a.rows * first * second), EPSILON * EPSILON)) {
          double zeta = (first - second) / (2 * overlap.abs());
          double tangent = Math.copySign(1, zeta) / (Math.abs(zeta) + Math.hypot(1, zeta));
          double cosine = 1 / Math.hypot(1, tangent);
          Rotation rotation = new Rotation(cosine, overlap.phase().mul(cosine * tangent));
          rotation.mixColumns(a, p, q);
          rotation.mixColumns(v, p, q);
          rotated = true;
        }
      }
    }
    return rotated;
  }

  /** Normalises orthogonal columns by their Q, which also has a direction for a column of zeros. */
  private ComplexMatrix directionsOf(ComplexMatrix columns) {
    List<ComplexMatrix> factors = qr(columns);
    ComplexMatrix q = factors.getFirst();
    for (int j = 0; j < q.columns; j++) {
      ComplexNumber phase = factors.getLast().get(j, j).phase();
      for (int i = 0; i < q.rows; i++) {
        q.set(i, j, q.get(i, j).mul(phase));
      }
    }
    return q;
  }

  @Override
  public List<ComplexMatrix> qr(ComplexMatrix a) {
    int exponent = a.normalise();
    Deque<Rotation> rotations = triangulate(a);
    ComplexMatrix q = ComplexMatrix.identity(a.rows, a.columns);
    for (int j = a.columns - 1; j >= 0; j--) {
      for (int i = a.rows - 1; i > j; i--) {
        rotations.pop().inverse().mixRows(q, j, i, j);
      }
    }
    return List.of(q, a.upperTriangle().scale(exponent));
  }

  private static Deque<Rotation> triangulate(ComplexMatrix a) {
    Deque<Rotation> rotations = new ArrayDeque<>();
    for (int j = 0; j < a.columns; j++) {
      for (int i = j + 1; i < a.rows; i++) {
        rotations.push(Rotation.zeroing(a.get(j, j), a.get(i, j)));
        rotations.getFirst().mixRows(a, j, i, j);
      }
    }
    return rotations;
  }

  /** A rotation's determinant is 1. */
  @Override
  public List<ComplexMatrix> slogdet(ComplexMatrix a) {
    var _ = triangulate(a);
    return slogdetOfTriangle(a, 1);
  }

  static List<ComplexMatrix> slogdetOfTriangle(ComplexMatrix triangle, int sign) {
    ComplexNumber phase = ComplexNumber.ONE.mul(sign);
    double log = 0;
    for (int i = 0; i < triangle.rows; i++) {
      phase = phase.mul(triangle.get(i, i).phase());
      log += Math.log(triangle.get(i, i).abs());
    }
    ComplexMatrix result = new ComplexMatrix(1, 1);
    result.set(0, 0, log == Double.NEGATIVE_INFINITY ? ComplexNumber.ZERO : phase);
    return List.of(result, ComplexMatrix.ofReals(log));
  }
}
