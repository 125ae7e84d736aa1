package dev.balboa.kernels.formula;

/** The 16-bit floats, converted with integer operations, since vectors have no such lanes. */
final class Halves {
  /** How far a float16's exponent and fraction lie from those of a float. */
  private static final int SHIFT = 13;

  private Halves() {}

  static Expr fromBfloat16(Expr raw) {
    return raw.shiftLeft(16).as(Lane.FLOAT);
  }

  static Expr toBfloat16(Expr value) {
    Expr x = singlePrecision(value);
    return x.isNan().select(Expr.constant(Lane.INT, 0x7fc0), roundOff(x.bits(), 16));
  }

  static Expr fromFloat16(Expr raw) {
    // A load has spread the sign over the upper bits. Subnormals stay so until they are scaled.
    Expr finite = raw.shiftLeft(SHIFT).and(0x8fff_ffff).as(Lane.FLOAT).mul(0x1p112);
    // Only the largest exponent overflows here, and so sets all the exponent's bits.
    Expr overflown = finite.mul(0x1p112).mul(0x1p-112);
    return finite.bits().or(overflown.bits()).as(Lane.FLOAT);
  }

  static Expr toFloat16(Expr value) {
    Expr x = singlePrecision(value);
    // From 2^16 on, all magnitudes but NaN round to infinity alike.
    Expr magnitude = x.bits().and(Integer.MAX_VALUE).min(x.like(0x1p16).bits());
    // Floats of this size are spaced as the result is, so their sum does the rounding. Only its low
    // 16 bits are stored, and there the rounder also takes off the difference of the two biases.
    Expr exponent = magnitude.and(0x7f80_0000).max(x.like(0x1p-14).bits());
    Expr rounder = exponent.add((SHIFT << 23) + (-((127 - 14) << 10) & 0xffff));
    Expr steps = magnitude.as(Lane.FLOAT).add(rounder.as(Lane.FLOAT)).bits();
    Expr finite = steps.add(exponent.shiftRight(SHIFT));
    return x.isNan().select(finite.like(0x7e00), finite.or(x.bits().shiftRight(16).and(-0x8000)));
  }

  /** Drops low bits, rounding to the nearest and ties to even. */
  private static Expr roundOff(Expr bits, int count) {
    Expr odd = bits.shiftRight(count).and(1);
    return bits.add((1 << (count - 1)) - 1).add(odd).shiftRight(count);
  }

  /** Narrows to a float by rounding to odd, so that rounding again is not a double rounding. */
  private static Expr singlePrecision(Expr value) {
    if (value.lane() == Lane.FLOAT || value.lane() == Lane.MASK) {
      return value.to(Lane.FLOAT);
    }
    boolean isLong = value.lane().size() == Long.BYTES && !value.lane().isFloating();
    Expr exact = (isLong ? withinDouble(value) : value).to(Lane.DOUBLE);
    Expr nearest = exact.to(Lane.FLOAT);
    Expr back = nearest.to(Lane.DOUBLE);
    Expr truncated = back.abs().gt(exact.abs()).select(nearest.bits().sub(1), nearest.bits());
    return back.eq(exact).select(nearest, truncated.or(truncated.like(1)).as(Lane.FLOAT));
  }

  /** Rounds a long to odd where it has more digits than a double, for the same reason. */
  private static Expr withinDouble(Expr value) {
    long spare = (1L << 11) - 1;
    Expr rounded = value.or(value.and(spare).add(spare)).and(~spare);
    Expr top = value.shiftRight(52);
    return top.eq(0).or(top.eq(-1)).select(value, rounded);
  }
}
