package dev.balboa.kernels.formula;

import dev.balboa.kernels.machine.Cpu;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/**
 * Floor division and its remainder, as NumPy has them. An integer divided by zero gives 0. Floats
 * go through the exact remainder, so {@code 1 // 0.1} is 9, where TensorFlow's own op gives 10.
 *
 * <p>No vector instruction divides integers. But the floor of a rounded quotient of doubles is
 * exact while the dividend is, so they are divided as doubles, and a long in two digits.
 */
public final class FloorDivision {
  /** The bits of a long's lower digit, which leaves 51 to the upper one. */
  private static final int LOW_BITS = 13;

  /** The remainder of any smaller divisor still has 51 bits when the lower digit is appended. */
  private static final long LARGE_DIVISOR = 1L << (51 - LOW_BITS);

  /** Its sum with an integer of 51 bits is a double whose bits are larger by that integer. */
  private static final double ROUNDER = 0x1.8p52;

  private FloorDivision() {}

  /** Returns the quotient, rounded down. */
  public static Expr quotient(Expr a, Expr b) {
    if (a.lane().isFloating()) {
      return floatQuotient(a, b);
    }
    LongBinaryOperator exact =
        a.lane() == Lane.UNSIGNED_LONG ? Long::divideUnsigned : Math::floorDiv;
    return orRarely(integerQuotient(a, b), exact, a, b);
  }

  /** Returns what that quotient leaves, which has the divisor's sign. */
  public static Expr remainder(Expr a, Expr b) {
    if (a.lane().isFloating()) {
      Expr rest = floatRemainder(a, b);
      return Functions.copySign(overshoots(rest, b).select(rest.add(b), rest), b);
    }
    LongBinaryOperator exact =
        a.lane() == Lane.UNSIGNED_LONG ? Long::remainderUnsigned : Math::floorMod;
    return orRarely(a.sub(integerQuotient(a, b).mul(b)), exact, a, b);
  }

  /** Returns what a quotient leaves when it is rounded towards zero. */
  public static Expr truncatedRemainder(Expr a, Expr b) {
    if (a.lane().isFloating()) {
      return floatRemainder(a, b);
    }
    Expr rest = remainder(a, b);
    return overshoots(rest, a).select(rest.sub(b), rest);
  }

  private static Expr orRarely(Expr value, LongBinaryOperator exact, Expr a, Expr b) {
    Expr isRare =
        switch (b.lane()) {
          case INT -> b.eq(0);
          case LONG -> b.eq(0).or(b.gt(LARGE_DIVISOR)).or(b.lt(-LARGE_DIVISOR));
          default -> b.eq(0).or(b.gt(LARGE_DIVISOR));
        };
    return value.orRarelyOnLongs(isRare, (x, y) -> y == 0 ? 0 : exact.applyAsLong(x, y), a, b);
  }

  private static Expr integerQuotient(Expr a, Expr b) {
    if (a.lane() == Lane.INT) {
      return floor(a.to(Lane.DOUBLE).div(b.to(Lane.DOUBLE))).to(Lane.INT);
    }
    Expr divisor = toDouble(b.as(Lane.LONG));
    Expr upper = a.shiftRight(LOW_BITS).as(Lane.LONG);
    Expr first = floor(toDouble(upper).div(divisor));
    Expr carried = upper.sub(first.mul(b.as(Lane.LONG))).shiftLeft(LOW_BITS);
    Expr lower = carried.add(a.as(Lane.LONG).and((1 << LOW_BITS) - 1));
    return first.shiftLeft(LOW_BITS).add(floor(toDouble(lower).div(divisor))).as(a.lane());
  }

  /** Converts a long of 51 bits, without an instruction that only AVX-512 has. */
  private static Expr toDouble(Expr integer) {
    return integer.add(Double.doubleToRawLongBits(ROUNDER)).as(Lane.DOUBLE).sub(ROUNDER);
  }

  /** Returns the floor of a double as a long of 51 bits. */
  private static Expr floor(Expr x) {
    Expr shifted = x.add(ROUNDER);
    Expr nearest = shifted.bits().sub(Double.doubleToRawLongBits(ROUNDER));
    return shifted.sub(ROUNDER).gt(x).select(nearest.sub(1), nearest);
  }

  private static Expr floatRemainder(Expr a, Expr b) {
    DoubleBinaryOperator exact = (x, y) -> x % y;
    if (!Cpu.HAS_FMA) {
      return a.call(exact, b);
    }
    // The nearest whole quotient may be one too many, which the exact rest then shows.
    double rounder = FloatFormat.of(a).rounder();
    Expr divisor = b.abs();
    Expr ratio = a.abs().div(divisor);
    Expr rest = a.like(rounder).sub(ratio.add(rounder)).mulAdd(divisor, a.abs());
    Expr magnitude = rest.lt(0).select(rest.add(divisor), rest);
    return Functions.copySign(magnitude, a)
        .orRarely(ratio.gt(rounder / 4).or(rest.isNan()), exact, a, b);
  }

  private static Expr floatQuotient(Expr a, Expr b) {
    Expr rest = floatRemainder(a, b);
    Expr truncated = a.sub(rest).div(b);
    Expr floored = Functions.rint(overshoots(rest, b).select(truncated.sub(1), truncated));
    Expr plain = a.div(b);
    return b.eq(0).select(plain, floored.eq(0).select(Functions.copySign(floored, plain), floored));
  }

  /** Returns whether a remainder lies on the other side of zero from some number. */
  private static Expr overshoots(Expr rest, Expr other) {
    return rest.ne(0).and(rest.lt(0).xor(other.lt(0)));
  }
}
