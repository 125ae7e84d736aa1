package dev.balboa.kernels.formula;

/**
 * What differs between float and double.
 *
 * @param fractionBits the stored bits of the significand
 * @param bias the exponent's bias
 * @param ln2High the leading bits of ln 2, so few that a product with any exponent is exact
 * @param ln2Low the rest of ln 2
 */
record FloatFormat(int fractionBits, int bias, double ln2High, double ln2Low) {
  static final double LN2 = 0.6931471805599453;

  private static final FloatFormat FLOAT =
      new FloatFormat(23, 127, 0x1.62e4p-1, 1.4286068203094173e-6);
  private static final FloatFormat DOUBLE =
      new FloatFormat(52, 1023, 0x1.62e42feep-1, 1.9082149292705877e-10);

  static FloatFormat of(Expr x) {
    return x.lane().size() == Float.BYTES ? FLOAT : DOUBLE;
  }

  boolean isSingle() {
    return fractionBits == FLOAT.fractionBits;
  }

  /** Adding this leaves the nearest integer in the low bits. */
  double rounder() {
    return Math.scalb(1.5, fractionBits);
  }

  double leastNormal() {
    return Math.scalb(1.0, 1 - bias);
  }

  /** Up to this magnitude, an exponential is a normal number with room to spare. */
  double safeExponent() {
    return LN2 * (bias - 2);
  }

  /** Returns a constant as this format holds it. */
  double rounded(double value) {
    return isSingle() ? (float) value : value;
  }

  /** Returns what {@link #rounded} loses of a constant that is given as the sum of two doubles. */
  double rest(double high, double low) {
    return (high - rounded(high)) + low;
  }

  /** Returns the float whose stored exponent is the low bits of an integer. */
  Expr powerOfTwo(Expr exponent) {
    return exponent.shiftLeft(fractionBits).as(isSingle() ? Lane.FLOAT : Lane.DOUBLE);
  }
}
