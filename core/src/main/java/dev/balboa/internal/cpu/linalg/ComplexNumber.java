package dev.balboa.internal.cpu.linalg;

/**
 * A scalar of the complex factorisations that stand in for LAPACK's.
 *
 * @param real its real part
 * @param imag its imaginary part
 */
record ComplexNumber(double real, double imag) {
  static final ComplexNumber ZERO = new ComplexNumber(0, 0);
  static final ComplexNumber ONE = new ComplexNumber(1, 0);

  ComplexNumber add(ComplexNumber other) {
    return new ComplexNumber(real + other.real, imag + other.imag);
  }

  ComplexNumber sub(ComplexNumber other) {
    return new ComplexNumber(real - other.real, imag - other.imag);
  }

  ComplexNumber mul(ComplexNumber other) {
    return new ComplexNumber(
        real * other.real - imag * other.imag, real * other.imag + imag * other.real);
  }

  ComplexNumber mul(double factor) {
    return new ComplexNumber(real * factor, imag * factor);
  }

  ComplexNumber div(ComplexNumber other) {
    return mul(other.phase().conj()).div(other.abs());
  }

  ComplexNumber div(double divisor) {
    return new ComplexNumber(real / divisor, imag / divisor);
  }

  ComplexNumber conj() {
    return new ComplexNumber(real, -imag);
  }

  double abs() {
    return Math.hypot(real, imag);
  }

  /** Returns the number of length 1 in the same direction. For 0 that is 1. */
  ComplexNumber phase() {
    double largest = Math.max(Math.abs(real), Math.abs(imag));
    return largest == 0 ? ONE : div(largest).div(div(largest).abs());
  }

  ComplexNumber sqrt() {
    double angle = Math.atan2(imag, real) / 2;
    return new ComplexNumber(Math.cos(angle), Math.sin(angle)).mul(Math.sqrt(abs()));
  }
}
