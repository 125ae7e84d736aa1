package dev.balboa.kernels.formula;

/**
 * The parts of {@code exp(x) = 2^k * (1 + excess)}.
 *
 * @param exponent an integer whose low bits are k plus an offset. A shift drops the others.
 * @param excess the rest
 */
record Exponential(Expr exponent, Expr excess) {
  /** The series of {@code (exp(r) - 1 - r) / r^2}, to full precision up to ln(2) / 2. */
  private static final Fit SERIES = Fit.of(inverseFactorials(6), inverseFactorials(12));

  static Exponential of(Expr x, int offset) {
    FloatFormat format = FloatFormat.of(x);
    Expr rounder = x.like(format.rounder() + offset);
    Expr shifted = x.mulAdd(1 / FloatFormat.LN2, rounder);
    Expr k = shifted.sub(rounder);
    Expr r = k.mulAdd(-format.ln2Low(), k.mulAdd(-format.ln2High(), x));
    return new Exponential(shifted.bits(), SERIES.at(r).mulAdd(r.mul(r), r));
  }

  /**
   * Returns the parts of {@code exp(2 x)}. They lose a digit or so as k grows, since the multiple
   * of ln 2 is taken off in one step.
   */
  static Exponential ofTwice(Expr x) {
    FloatFormat format = FloatFormat.of(x);
    Expr rounder = x.like(format.rounder() + format.bias());
    Expr shifted = x.mulAdd(2 / FloatFormat.LN2, rounder);
    Expr r = shifted.sub(rounder).mulAdd(-FloatFormat.LN2, x.add(x));
    return new Exponential(shifted.bits(), SERIES.at(r).mulAdd(r.mul(r), r));
  }

  /**
   * Returns the exponential of the sum of x and a far smaller part, if that is a normal number. So
   * little is lost before the last rounding that a result which the type can hold is exact.
   */
  static Expr precisely(Expr x, Expr small) {
    FloatFormat format = FloatFormat.of(x);
    Expr rounder = x.like(format.rounder() + format.bias());
    Expr shifted = x.mulAdd(1 / FloatFormat.LN2, rounder);
    Expr k = shifted.sub(rounder);
    Expr high = k.mulAdd(-format.ln2High(), x);
    Expr low = k.mulAdd(-format.ln2Low(), small);
    Expr r = high.add(low);
    Pair leading = Pair.sum(x.like(1), high);
    Expr rest = SERIES.at(r).mulAdd(r.mul(r), leading.low().add(low));
    return leading.high().add(rest).mul(format.powerOfTwo(shifted.bits()));
  }

  /** Returns 2 to the power of k, if the offset was the bias and that is a normal number. */
  Expr scale() {
    return FloatFormat.of(excess).powerOfTwo(exponent);
  }

  /** Returns the exponential, on the same terms. */
  Expr value() {
    Expr scale = scale();
    return excess.mulAdd(scale, scale);
  }

  /** Returns the exponential less 1, on the same terms. */
  Expr lessOne() {
    Expr scale = scale();
    return excess.mulAdd(scale, scale.sub(1));
  }

  private static double[] inverseFactorials(int count) {
    double[] terms = new double[count];
    for (int i = 0; i < count; i++) {
      terms[i] = (i == 0 ? 1 : terms[i - 1]) / (i + 2);
    }
    return terms;
  }
}
