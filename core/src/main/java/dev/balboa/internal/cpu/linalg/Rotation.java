package dev.balboa.internal.cpu.linalg;

/**
 * The unitary matrix {@code [[c, s], [-conj(s), c]]}, which mixes two rows.
 *
 * @param c its cosine
 * @param s its sine
 */
record Rotation(double c, ComplexNumber s) {
  /** Returns the rotation that takes {@code (a, b)} to {@code (r, 0)}. */
  static Rotation zeroing(ComplexNumber a, ComplexNumber b) {
    double length = Math.hypot(a.abs(), b.abs());
    // Subnormal numbers have too few digits to give a unitary matrix.
    return length < Double.MIN_NORMAL
        ? new Rotation(1, ComplexNumber.ZERO)
        : new Rotation(a.abs() / length, a.phase().mul(b.conj().div(length)));
  }

  /** Multiplies two rows by it, from some column on. */
  void mixRows(ComplexMatrix a, int first, int second, int from) {
    for (int j = from; j < a.columns; j++) {
      ComplexNumber x = a.get(first, j);
      ComplexNumber y = a.get(second, j);
      a.set(first, j, x.mul(c).add(s.mul(y)));
      a.set(second, j, y.mul(c).sub(s.conj().mul(x)));
    }
  }

  /** Multiplies two columns by its adjoint, from the right. */
  void mixColumns(ComplexMatrix a, int first, int second) {
    for (int i = 0; i < a.rows; i++) {
      ComplexNumber x = a.get(i, first);
      ComplexNumber y = a.get(i, second);
      a.set(i, first, x.mul(c).add(s.conj().mul(y)));
      a.set(i, second, y.mul(c).sub(s.mul(x)));
    }
  }

  Rotation inverse() {
    return new Rotation(c, s.mul(-1));
  }
}
