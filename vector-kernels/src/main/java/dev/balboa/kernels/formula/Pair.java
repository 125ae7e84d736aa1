package dev.balboa.kernels.formula;

/**
 * A number that has more digits than a float, as the sum of two.
 *
 * @param high the larger
 * @param low the far smaller
 */
record Pair(Expr high, Expr low) {
  /** Returns an exact sum, whose first term is 0 or the larger. */
  static Pair sum(Expr larger, Expr smaller) {
    Expr sum = larger.add(smaller);
    return new Pair(sum, larger.sub(sum).add(smaller));
  }
}
