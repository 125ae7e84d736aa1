package dev.balboa.internal.cpu.fft;

import dev.balboa.kernels.formula.Expr;
import java.util.List;

/**
 * A complex number in a formula.
 *
 * @param re its real part
 * @param im its imaginary part
 */
record Complex(Expr re, Expr im) {
  /** Returns the number whose parts are two values from some position on. */
  static Complex at(List<Expr> values, int position) {
    return new Complex(values.get(position), values.get(position + 1));
  }

  Complex plus(Complex other) {
    return new Complex(re.add(other.re), im.add(other.im));
  }

  Complex minus(Complex other) {
    return new Complex(re.sub(other.re), im.sub(other.im));
  }

  /** Returns {@code this + i * other}. */
  Complex plusTurned(Complex other) {
    return new Complex(re.sub(other.im), im.add(other.re));
  }

  /** Returns {@code this - i * other}. */
  Complex minusTurned(Complex other) {
    return new Complex(re.add(other.im), im.sub(other.re));
  }

  Complex times(Complex other) {
    return new Complex(
        re.mulAdd(other.re, im.mul(other.im.neg())), re.mulAdd(other.im, im.mul(other.re)));
  }

  Complex times(Expr factor) {
    return new Complex(re.mul(factor), im.mul(factor));
  }

  Complex plusMultiple(Complex other, double factor) {
    return new Complex(other.re.mulAdd(factor, re), other.im.mulAdd(factor, im));
  }

  List<Expr> parts() {
    return List.of(re, im);
  }
}
