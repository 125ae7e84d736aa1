package dev.balboa.kernels.formula;

/**
 * A polynomial that stands for a function on an interval, with as many terms as each precision
 * needs. Unless its use says otherwise, it is the Chebyshev interpolant, computed at 60 digits.
 */
final class Fit {
  /** Horner's rule waits for each term in turn, which from here on leaves the processor idle. */
  private static final int LONG = 6;

  private final double[] floats;
  private final double[] doubles;

  private Fit(double[] floats, double[] doubles) {
    this.floats = floats;
    this.doubles = doubles;
  }

  /** Takes the coefficients for each precision, lowest power first. */
  static Fit of(double[] floats, double[] doubles) {
    return new Fit(floats, doubles);
  }

  Expr at(Expr x) {
    double[] terms = x.lane() == Lane.FLOAT ? floats : doubles;
    if (terms.length < LONG) {
      return horner(x, terms, 0, 1);
    }
    // The first term comes last, so that the others' rounding touches only a correction.
    Expr square = x.mul(x);
    Expr rest = everyOther(square, terms, 2).mulAdd(x, everyOther(square, terms, 1));
    return rest.mulAdd(x, x.like(terms[0]));
  }

  /** Returns the polynomial of every other term, itself in two chains if it is long. */
  private static Expr everyOther(Expr x, double[] terms, int first) {
    if (terms.length < 2 * LONG) {
      return horner(x, terms, first, 2);
    }
    Expr square = x.mul(x);
    return horner(square, terms, first + 2, 4).mulAdd(x, horner(square, terms, first, 4));
  }

  double at(double x) {
    double sum = 0;
    for (int i = doubles.length - 1; i >= 0; i--) {
      sum = sum * x + doubles[i];
    }
    return sum;
  }

  /** Returns the polynomial whose coefficients are every so many of the terms. */
  private static Expr horner(Expr x, double[] terms, int first, int step) {
    int last = first + (terms.length - 1 - first) / step * step;
    Expr sum = x.like(terms[last]);
    for (int i = last - step; i >= first; i -= step) {
      sum = sum.mulAdd(x, x.like(terms[i]));
    }
    return sum;
  }
}
