package dev.balboa.internal.tensor.text;

import dev.balboa.DType;

/** What printing needs to know of a floating-point type. */
enum FloatType {
  FLOAT16(11, -14, 1e3, 1e3),
  BFLOAT16(8, -126, 1e2, 1e2),
  FLOAT32(24, -126, 1e6, 1e6),
  FLOAT64(53, -1022, 1e8, 1e16);

  private final int significantBits;
  private final int minExponent;

  /**
   * The magnitude from which an array is printed in scientific notation: 10 to the power of the
   * type's reliable decimal digits, and at most 10^8.
   */
  final double arrayCutoff;

  /** The magnitude from which a rank-0 value is printed in scientific notation. */
  final double scalarCutoff;

  FloatType(int significantBits, int minExponent, double arrayCutoff, double scalarCutoff) {
    this.significantBits = significantBits;
    this.minExponent = minExponent;
    this.arrayCutoff = arrayCutoff;
    this.scalarCutoff = scalarCutoff;
  }

  static FloatType of(DType dtype) {
    return valueOf(dtype.name());
  }

  /** Returns the value that these bits stand for; a double holds every such value exactly. */
  double decode(long bits) {
    return switch (this) {
      case FLOAT16 -> Float.float16ToFloat((short) bits);
      case BFLOAT16 -> Float.intBitsToFloat((int) bits << 16);
      case FLOAT32 -> Float.intBitsToFloat((int) bits);
      case FLOAT64 -> Double.longBitsToDouble(bits);
    };
  }

  /** Returns the distance between this type's values at a magnitude. */
  double spacing(double magnitude) {
    return Math.scalb(
        1.0, Math.max(Math.getExponent(magnitude), minExponent) - significantBits + 1);
  }

  /** Rounds to this type's precision, with no regard for its largest value. */
  double round(double magnitude) {
    double spacing = spacing(magnitude);
    return Math.rint(magnitude / spacing) * spacing;
  }
}
