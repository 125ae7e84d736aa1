package dev.balboa.internal.cpu.linalg;

/**
 * The Schur form {@code Z T Z^H} of a matrix whose largest element is near 1, by the shifted QR
 * iteration.
 */
final class ComplexSchur {
  private static final double EPSILON = 0x1p-52;
  private static final int MOST_STEPS = 300;

  /** After so many steps without a deflation, one takes another shift, to break a cycle. */
  private static final int PATIENCE = 10;

  private final ComplexMatrix t;
  private final ComplexMatrix z;
  private final int n;

  /** Takes a matrix, which becomes T, and reduces it to Hessenberg form. */
  ComplexSchur(ComplexMatrix a) {
    this.t = a;
    this.n = a.rows;
    this.z = ComplexMatrix.identity(n, n);
    for (int j = 0; j < n - 2; j++) {
      for (int i = j + 2; i < n; i++) {
        rotate(Rotation.zeroing(t.get(j + 1, j), t.get(i, j)), j + 1, i, j);
        t.set(i, j, ComplexNumber.ZERO);
      }
    }
  }

  private void rotate(Rotation rotation, int first, int second, int from) {
    rotation.mixRows(t, first, second, from);
    rotation.mixColumns(t, first, second);
    rotation.mixColumns(z, first, second);
  }

  /** Makes T triangular, and returns whether that converged. */
  boolean iterate() {
    for (int last = n - 1; last > 0; last--) {
      int steps = 0;
      for (int first = blockStart(last); first < last; first = blockStart(last)) {
        if (++steps > MOST_STEPS) {
          return false;
        }
        step(
            first,
            last,
            steps % PATIENCE == 0
                ? t.get(last, last).add(ComplexNumber.ONE.mul(0.75 * t.get(last, last - 1).abs()))
                : shift(last));
      }
    }
    return true;
  }

  private int blockStart(int last) {
    for (int i = last; i > 0; i--) {
      if (t.get(i, i - 1).abs()
          <= EPSILON * Math.max(t.get(i, i).abs() + t.get(i - 1, i - 1).abs(), EPSILON)) {
        t.set(i, i - 1, ComplexNumber.ZERO);
        return i;
      }
    }
    return 0;
  }

  /**
   * Returns Wilkinson's shift: the eigenvalue of the last 2 by 2 block that is nearer to its
   * corner.
   */
  private ComplexNumber shift(int last) {
    ComplexNumber corner = t.get(last, last);
    ComplexNumber half = t.get(last - 1, last - 1).sub(corner).mul(0.5);
    ComplexNumber product = t.get(last, last - 1).mul(t.get(last - 1, last));
    ComplexNumber root = half.mul(half).add(product).sqrt();
    ComplexNumber divisor =
        half.add(root).abs() >= half.sub(root).abs() ? half.add(root) : half.sub(root);
    return divisor.abs() == 0 ? corner : corner.sub(product.div(divisor));
  }

  /** Chases the bulge that a shift makes down a block. */
  private void step(int first, int last, ComplexNumber shift) {
    rotate(
        Rotation.zeroing(t.get(first, first).sub(shift), t.get(first + 1, first)),
        first,
        first + 1,
        first);
    for (int i = first + 1; i < last; i++) {
      rotate(Rotation.zeroing(t.get(i, i - 1), t.get(i + 1, i - 1)), i, i + 1, i - 1);
      t.set(i + 1, i - 1, ComplexNumber.ZERO);
    }
  }

  ComplexMatrix basis() {
    return z;
  }

  ComplexMatrix eigenvalues() {
    ComplexMatrix values = new ComplexMatrix(n, 1);
    for (int i = 0; i < n; i++) {
      values.set(i, 0, t.get(i, i));
    }
    return values;
  }

  ComplexMatrix eigenvectors() {
    ComplexMatrix vectors = new ComplexMatrix(n, n);
    for (int k = 0; k < n; k++) {
      ComplexMatrix own = eigenvectorOfTriangle(k);
      for (int j = 0; j <= k; j++) {
        for (int i = 0; i < n; i++) {
          vectors.set(i, k, vectors.get(i, k).add(z.get(i, j).mul(own.get(j, 0))));
        }
      }
    }
    return vectors;
  }

  /**
   * Substitutes backwards. A repeated eigenvalue makes the entries huge, so they are rescaled as
   * they come.
   */
  private ComplexMatrix eigenvectorOfTriangle(int k) {
    ComplexMatrix x = new ComplexMatrix(k + 1, 1);
    x.set(k, 0, ComplexNumber.ONE);
    for (int i = k - 1; i >= 0; i--) {
      ComplexNumber sum = ComplexNumber.ZERO;
      for (int j = i + 1; j <= k; j++) {
        sum = sum.add(t.get(i, j).mul(x.get(j, 0)));
      }
      ComplexNumber gap = t.get(k, k).sub(t.get(i, i));
      x.set(i, 0, gap.abs() < EPSILON ? sum.div(EPSILON) : sum.div(gap));
      int _ = x.normalise();
    }
    return x;
  }
}
