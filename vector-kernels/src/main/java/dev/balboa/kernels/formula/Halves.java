package dev.balboa.kernels.formula;

/** The 16-bit floats, converted with integer operations, since vectors have no such lanes. */
final class Halves {
  /** How far a float16's exponent and fraction lie from those of a float. */
  private static final int SHIFT = 13;

  /** The difference between the two exponent biases, in a float's position. */
  private static final int REBIAS = (127 - 15) << 23;

  private static final int INFINITY16 = 0x7c00;

  private Halves() {}

  static Expr fromBfloat16(Expr raw) {
    return raw.shiftLeft(16).as(Lane.FLOAT);
  }

  static Expr toBfloat16(Expr value) {
    Expr x = singlePrecision(value);
    return x.isNan().select(Expr.constant(Lane.INT, 0x7fc0), roundOff(x.bits(), 16));
  }

  static Expr fromFloat16(Expr raw) {
    Expr magnitude = raw.and(0x7fff);
    Expr normal = magnitude.shiftLeft(SHIFT).add(REBIAS);
    Expr subnormal = magnitude.to(Lane.FLOAT).mul(0x1p-24).bits();
    Expr large = magnitude.lt(INFINITY16).select(normal, normal.add(REBIAS));
    Expr sign = raw.and(Integer.MIN_VALUE);
    return magnitude.lt(0x400).select(subnormal, large).or(sign).as(Lane.FLOAT);
  }

  static Expr toFloat16(Expr value) {
    Expr x = singlePrecision(value);
    Expr magnitude = x.abs();
    Expr normal = roundOff(magnitude.bits().sub(REBIAS), SHIFT).atMost(INFINITY16);
    // Floats from 0.5 up are spaced as float16's subnormals are, so this sum does the rounding.
    Expr subnormal = magnitude.add(0.5).bits().sub(Float.floatToRawIntBits(0.5f));
    Expr finite = magnitude.lt(0x1p-14).select(subnormal, normal);
    Expr sign = x.bits().shiftRight(16).and(0x8000);
    return x.isNan().select(finite.like(0x7e00), finite.or(sign));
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
