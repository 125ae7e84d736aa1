package dev.balboa.internal.tensor.text;

import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * A finite float as decimal text, in parts that a column can align.
 *
 * <p>The digits are the fewest that read back as the same value of the float's own type. {@link
 * Double#toString} will not do: it knows no 16-bit types, always gives two digits, and its result
 * would be rounded a second time to meet a precision.
 *
 * @param whole the sign and the digits before the point
 * @param fraction the digits after the point, with no trailing zeros
 * @param exponent the power of ten, 0 in positional notation
 */
record DecimalDigits(String whole, String fraction, int exponent) {
  /** A limit on digits after the point that no float64 reaches. */
  static final int UNLIMITED = 1100;

  /** Returns the value with no exponent, and at most {@code maxFraction} digits after the point. */
  static DecimalDigits positional(FloatType type, double value, int maxFraction) {
    if (value == 0) {
      return split(value, BigDecimal.ZERO, 0);
    }
    Interval interval = Interval.around(type, Math.abs(value));
    int firstScale = Math.min(-leadingPower(interval.exact), maxFraction);
    return split(value, interval.shortest(firstScale, maxFraction), 0);
  }

  /**
   * Returns the value with one digit before the point. Digits that {@code minFraction} asks for
   * beyond the shortest are the value's true ones, as in NumPy, rather than zeros.
   */
  static DecimalDigits scientific(FloatType type, double value, int minFraction, int maxFraction) {
    if (value == 0) {
      return split(value, BigDecimal.ZERO, 0);
    }
    Interval interval = Interval.around(type, Math.abs(value));
    int power = leadingPower(interval.exact);
    BigDecimal rounded =
        interval.shortest(minFraction - power, Math.min(maxFraction, UNLIMITED) - power);
    // Rounding may have carried into a new leading digit.
    int exponent = leadingPower(rounded);
    return split(value, rounded.scaleByPowerOfTen(-exponent), exponent);
  }

  /** Returns how many digits the exponent takes, which is never fewer than two. */
  int exponentWidth() {
    return Math.abs(exponent) < 100 ? 2 : 3;
  }

  /** Returns text such as {@code e-05}, with {@code width} digits. */
  String exponentText(int width) {
    String digits = Integer.toString(Math.abs(exponent));
    return (exponent < 0 ? "e-" : "e+") + "0".repeat(width - digits.length()) + digits;
  }

  private static int leadingPower(BigDecimal number) {
    return number.precision() - number.scale() - 1;
  }

  private static DecimalDigits split(double signed, BigDecimal magnitude, int exponent) {
    String sign = Math.copySign(1, signed) < 0 ? "-" : "";
    String text = sign + magnitude.stripTrailingZeros().toPlainString();
    int point = text.indexOf('.');
    return point < 0
        ? new DecimalDigits(text, "", exponent)
        : new DecimalDigits(text.substring(0, point), text.substring(point + 1), exponent);
  }

  /** The numbers that round to one float; ties go to a float with an even significand. */
  private record Interval(BigDecimal low, BigDecimal exact, BigDecimal high, boolean closed) {
    private static final BigDecimal HALF = new BigDecimal("0.5");

    static Interval around(FloatType type, double magnitude) {
      BigDecimal exact = new BigDecimal(magnitude);
      double above = type.spacing(magnitude);
      // Below a power of two, floats lie twice as close.
      double below = type.spacing(Math.nextDown(magnitude));
      return new Interval(
          exact.subtract(new BigDecimal(below).multiply(HALF)),
          exact,
          exact.add(new BigDecimal(above).multiply(HALF)),
          (long) (magnitude / above) % 2 == 0);
    }

    /** Returns the member of least scale in a range, or else the value rounded to the greatest. */
    BigDecimal shortest(int minScale, int maxScale) {
      for (int scale = minScale; ; scale++) {
        BigDecimal down = exact.setScale(scale, RoundingMode.DOWN);
        BigDecimal up = down.add(down.ulp());
        boolean downFits = contains(down);
        if (downFits != contains(up)) {
          return downFits ? down : up;
        }
        if (downFits || scale >= maxScale) {
          return exact.setScale(scale, RoundingMode.HALF_EVEN);
        }
      }
    }

    private boolean contains(BigDecimal number) {
      return closed
          ? number.compareTo(low) >= 0 && number.compareTo(high) <= 0
          : number.compareTo(low) > 0 && number.compareTo(high) < 0;
    }
  }
}
