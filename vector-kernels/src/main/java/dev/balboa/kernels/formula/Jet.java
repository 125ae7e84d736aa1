package dev.balboa.kernels.formula;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;

/**
 * A Taylor polynomial in two variables, cut off after some order in each. A formula that computes
 * with jets in place of numbers gives its own derivatives, up to those orders.
 */
final class Jet {
  private final int width;

  /** The coefficient of {@code u^i v^j} is at {@code i * width + j}. */
  private final double[] terms;

  private Jet(int width, double[] terms) {
    this.width = width;
    this.terms = terms;
  }

  /** Returns 0, as a jet of some orders in the two variables. */
  static Jet zero(int first, int second) {
    return new Jet(second + 1, new double[(first + 1) * (second + 1)]);
  }

  /** Returns the first variable at some value, as a jet of these orders. */
  Jet first(double value) {
    return like(k -> k == 0 ? value : k == width ? 1 : 0);
  }

  /** Returns the second variable at some value, as a jet of these orders. */
  Jet second(double value) {
    return like(k -> k == 0 ? value : k == 1 && width > 1 ? 1 : 0);
  }

  Jet constant(double value) {
    return like(k -> k == 0 ? value : 0);
  }

  double value() {
    return terms[0];
  }

  /** Returns the derivative of the highest orders. */
  double derivative() {
    return terms[terms.length - 1] * factorial(terms.length / width - 1) * factorial(width - 1);
  }

  /** Returns this jet with a value that is known to more digits. */
  Jet withValue(double value) {
    return like(k -> k == 0 ? value : terms[k]);
  }

  Jet add(double x) {
    return withValue(terms[0] + x);
  }

  Jet add(Jet other) {
    return like(k -> terms[k] + other.terms[k]);
  }

  Jet sub(Jet other) {
    return like(k -> terms[k] - other.terms[k]);
  }

  Jet mul(double x) {
    return like(k -> terms[k] * x);
  }

  Jet mul(Jet other) {
    return like(k -> productTerm(terms, other.terms, k));
  }

  Jet div(Jet divisor) {
    double[] quotient = new double[terms.length];
    for (int k = 0; k < terms.length; k++) {
      quotient[k] = (terms[k] - productTerm(quotient, divisor.terms, k)) / divisor.terms[0];
    }
    return new Jet(width, quotient);
  }

  Jet inverse() {
    return constant(1).div(this);
  }

  Jet exp() {
    double value = Math.exp(terms[0]);
    return through(_ -> value);
  }

  Jet log() {
    return like(k -> k == 0 ? 0 : terms[k] / terms[0]).log1p().withValue(Math.log(terms[0]));
  }

  Jet log1p() {
    double x = terms[0];
    return through(n -> n == 0 ? Math.log1p(x) : -factorial(n - 1) * Math.pow(-1 - x, -n));
  }

  Jet sqrt() {
    return log().mul(0.5).exp();
  }

  Jet lgamma() {
    double x = terms[0];
    return through(n ->
        switch (n) {
          case 0 -> ScalarMath.lgamma(x);
          case 1 -> ScalarMath.digamma(x);
          default -> ScalarMath.polygamma(n - 1, x);
        });
  }

  /** Applies a function, given its derivative of each order at this jet's value. */
  Jet through(IntToDoubleFunction derivatives) {
    int order = terms.length / width + width - 2;
    Jet offset = withValue(0);
    Jet sum = constant(0);
    for (int n = order; n >= 0; n--) {
      sum = sum.mul(offset).add(derivatives.applyAsDouble(n) / factorial(n));
    }
    return sum;
  }

  /** Returns whether adding this to a sum would change any of its terms. */
  boolean changes(Jet sum) {
    for (int k = 0; k < terms.length; k++) {
      if (Math.abs(terms[k]) > 0x1p-54 * Math.abs(sum.terms[k])) {
        return true;
      }
    }
    return false;
  }

  private double productTerm(double[] left, double[] right, int k) {
    double sum = 0;
    for (int row = 0; row <= k; row += width) {
      for (int at = row; at <= row + k % width; at++) {
        sum += left[at] * right[k - at];
      }
    }
    return sum;
  }

  private Jet like(IntToDoubleFunction term) {
    double[] made = new double[terms.length];
    Arrays.setAll(made, term);
    return new Jet(width, made);
  }

  private static double factorial(int n) {
    return n < 2 ? 1 : n * factorial(n - 1);
  }
}
