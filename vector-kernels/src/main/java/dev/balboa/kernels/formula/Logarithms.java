package dev.balboa.kernels.formula;

import static dev.balboa.kernels.formula.Functions.productError;

import dev.balboa.kernels.machine.Cpu;

/** The logarithms of floats and doubles. */
public final class Logarithms {
  /** {@code (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5} in powers of {@code s^2}, up to 0.172. */
  private static final Fit ATANH =
      Fit.of(
          new double[] {0.399999999, 0.285715319, 0.222047502, 0.191207787},
          new double[] {
            0.4,
            0.2857142857142937,
            0.22222222221654733,
            0.1818181833565416,
            0.15384594934597912,
            0.1333480621210081,
            0.11706195689876644,
            0.11723603622948171
          });

  private Logarithms() {}

  /**
   * The parts of {@code x = 2^k * m}.
   *
   * @param k the exponent, as a float
   * @param m the significand, which lies between the roots of 1/2 and of 2
   */
  record Split(Expr k, Expr m) {
    /** Splits a positive normal number. */
    static Split ofNormal(Expr x) {
      FloatFormat format = FloatFormat.of(x);
      long rootOfHalf =
          format.isSingle()
              ? Float.floatToRawIntBits((float) Math.sqrt(0.5))
              : Double.doubleToRawLongBits(Math.sqrt(0.5));
      Expr exponent = x.bits().sub(rootOfHalf).shiftRight(format.fractionBits());
      Expr m = x.bits().sub(exponent.shiftLeft(format.fractionBits())).as(x.lane());
      return new Split(exponent.to(Lane.INT).to(x.lane()), m);
    }

    /** Splits a positive finite number. */
    static Split of(Expr x) {
      FloatFormat format = FloatFormat.of(x);
      int boost = format.fractionBits() + 1;
      Expr subnormal = x.lt(format.leastNormal());
      Split split = ofNormal(subnormal.select(x.mul(Math.scalb(1.0, boost)), x));
      return new Split(subnormal.select(split.k.sub(boost), split.k), split.m);
    }

    /** Returns {@code k ln 2 + log(1 + f)}, by {@code log(1 + f) = 2 atanh(f / (2 + f))}. */
    Expr log() {
      FloatFormat format = FloatFormat.of(m);
      Expr f = m.sub(1);
      Expr s = f.div(f.add(2));
      Expr z = s.mul(s);
      Expr series = ATANH.at(z).mulAdd(z, z.like(2.0 / 3));
      // The exact f is added last, so that the rounding of s touches only a small correction.
      Expr halfSquare = f.mul(f).mul(0.5);
      Expr tail = s.mulAdd(series.mulAdd(z, halfSquare), k.mul(format.ln2Low()));
      return k.mulAdd(format.ln2High(), f.sub(halfSquare.sub(tail)));
    }

    /** Returns the logarithm with some five bits to spare. */
    Pair closeLog() {
      Pair s = ratio();
      Expr z = s.high().mul(s.high());
      Expr series = ATANH.at(z).mulAdd(z, z.like(2.0 / 3));
      Pair leading = leadingTerms(s);
      return new Pair(leading.high(), series.mulAdd(z.mul(s.high()), leading.low()));
    }

    /** Returns the logarithm with so many bits to spare that any finite power can use it. */
    Pair preciseLog() {
      FloatFormat format = FloatFormat.of(m);
      Pair s = ratio();
      Expr z = s.high().mul(s.high());
      Expr cube = z.mul(s.high());
      Expr cubeLow =
          productError(s.high(), s.high(), z).mulAdd(s.high(), productError(z, s.high(), cube));
      Expr higherTerms = ATANH.at(z).mulAdd(z, z.like(format.rest(2.0 / 3, 0x1p-53 / 3)));
      Pair series = Pair.sum(z.like(2.0 / 3), higherTerms);
      Expr term = cube.mul(series.high());
      Expr termLow =
          cube.mulAdd(
              series.low(), cubeLow.mulAdd(series.high(), productError(cube, series.high(), term)));
      // The slope of 2 atanh is 2 (1 + z + z^2 + ...), of which the leading terms have the 2.
      Expr slope = z.mulAdd(z, z).mul(2);
      Pair leading = leadingTerms(s);
      Pair all = Pair.sum(leading.high(), term);
      return new Pair(all.high(), all.low().add(leading.low()).add(slope.mulAdd(s.low(), termLow)));
    }

    /** Returns {@code (m - 1) / (m + 1)}. */
    private Pair ratio() {
      Expr f = m.sub(1);
      Expr inverse = m.like(1).div(m.add(1));
      Expr s = f.mul(inverse);
      // This is f - s (2 + f), in an order that cancels exactly.
      Expr residual = s.neg().mulAdd(f, s.mulAdd(-2, f));
      return new Pair(s, residual.mul(inverse));
    }

    /** Returns {@code k ln 2 + 2 s}. */
    private Pair leadingTerms(Pair s) {
      FloatFormat format = FloatFormat.of(m);
      Pair sum = Pair.sum(k.mul(format.ln2High()), s.high().add(s.high()));
      return new Pair(sum.high(), k.mulAdd(format.ln2Low(), s.low().mulAdd(2, sum.low())));
    }
  }

  /** Returns the natural logarithm, within 1 ULP. */
  public static Expr log(Expr x) {
    return orAtTheEnds(x, Split.of(x).log());
  }

  /** Returns {@code log(1 + x)}, within 2 ULP. */
  public static Expr log1p(Expr x) {
    // What rounding took from the sum is given back through the logarithm's slope.
    Expr sum = x.add(1);
    Expr corrected = Split.ofNormal(sum).log().add(x.sub(sum.sub(1)).div(sum));
    return x.eq(0).select(x, orAtTheEnds(sum, corrected));
  }

  /** Returns the logarithm to base 2, within 1 ULP. That of a power of 2 is exact. */
  public static Expr log2(Expr x) {
    return Cpu.HAS_FMA
        ? scaledLog(x, 1.4426950408889634, 2.0355273740931033e-17)
        : x.call(ScalarMath::log2);
  }

  /** Returns the logarithm to base 10, within 1 ULP. That of a power of 10 is exact. */
  public static Expr log10(Expr x) {
    return Cpu.HAS_FMA
        ? scaledLog(x, 0.4342944819032518, 1.098319650216765e-17)
        : x.call(Math::log10);
  }

  private static Expr scaledLog(Expr x, double factor, double factorLow) {
    Pair log = Split.of(x).closeLog();
    Expr small =
        log.low().mulAdd(factor, log.high().mul(FloatFormat.of(x).rest(factor, factorLow)));
    return orAtTheEnds(x, log.high().mulAdd(factor, small));
  }

  /** Returns a logarithm that holds for a positive finite x, or the value that any other has. */
  private static Expr orAtTheEnds(Expr x, Expr regular) {
    Expr positive = x.lt(Double.POSITIVE_INFINITY).select(regular, x);
    return x.gt(0)
        .select(positive, x.eq(0).select(x.like(Double.NEGATIVE_INFINITY), x.like(Double.NaN)));
  }
}
