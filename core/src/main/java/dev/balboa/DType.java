package dev.balboa;

import dev.balboa.internal.tensor.Types;
import java.math.BigInteger;
import java.util.Locale;

/**
 * The type of a tensor's elements.
 *
 * {@snippet :
 * ones(FLOAT16, 2, 3).cast(INT32).dtype()   // int32
 * }
 */
public enum DType {
  /** True or false, one byte each. */
  BOOL(Kind.BOOL, 1),
  /** Signed 8-bit integers. */
  INT8(Kind.SIGNED, 1),
  /** Signed 16-bit integers. */
  INT16(Kind.SIGNED, 2),
  /** Signed 32-bit integers. */
  INT32(Kind.SIGNED, 4),
  /** Signed 64-bit integers, the type of indices. */
  INT64(Kind.SIGNED, 8),
  /** Unsigned 8-bit integers. */
  UINT8(Kind.UNSIGNED, 1),
  /** Unsigned 16-bit integers. */
  UINT16(Kind.UNSIGNED, 2),
  /** Unsigned 32-bit integers. */
  UINT32(Kind.UNSIGNED, 4),
  /** Unsigned 64-bit integers. */
  UINT64(Kind.UNSIGNED, 8),
  /** IEEE half precision: 11 significant bits, and a largest value of 65,504. */
  FLOAT16(Kind.FLOATING, 2),
  /** The upper half of a float32: its range, with 8 significant bits. */
  BFLOAT16(Kind.FLOATING, 2),
  /** Java's {@code float}, the default of the factories. */
  FLOAT32(Kind.FLOATING, 4),
  /** Java's {@code double}. */
  FLOAT64(Kind.FLOATING, 8),
  /** Complex numbers whose parts are float32. */
  COMPLEX64(Kind.COMPLEX, 8),
  /** Complex numbers whose parts are float64. */
  COMPLEX128(Kind.COMPLEX, 16);

  /** The kinds of number, as the array API standard has them. */
  private enum Kind {
    BOOL,
    SIGNED,
    UNSIGNED,
    FLOATING,
    COMPLEX
  }

  private final Kind kind;
  private final int byteSize;

  DType(Kind kind, int byteSize) {
    this.kind = kind;
    this.byteSize = byteSize;
  }

  /** Returns how many bytes one element takes. */
  public int byteSize() {
    return byteSize;
  }

  /** Returns whether this is one of the four real floating-point types. */
  public boolean isFloating() {
    return kind == Kind.FLOATING;
  }

  /** Returns whether this is one of the two complex types. */
  public boolean isComplex() {
    return kind == Kind.COMPLEX;
  }

  /** Returns whether this is a signed or unsigned integer type; {@link #BOOL} is neither. */
  public boolean isInteger() {
    return kind == Kind.SIGNED || kind == Kind.UNSIGNED;
  }

  /** Returns whether this is an unsigned integer type. */
  public boolean isUnsigned() {
    return kind == Kind.UNSIGNED;
  }

  /** Returns the type in which tensors of this type and another meet. */
  public DType promote(DType other) {
    return Types.promote(this, other);
  }

  /** Returns whether another type holds every value of this one exactly. */
  public boolean canCast(DType target) {
    if (isInteger() && Types.isInexact(target)) {
      return Math.scalb(target.finfo().eps(), byteSize * Byte.SIZE - 1) <= 1;
    }
    return promote(target) == target;
  }

  /**
   * The limits of a float type.
   *
   * @param eps the distance from 1 to the next value
   * @param max the largest finite value; the least is its negation
   * @param smallestNormal the least positive value with full precision
   */
  public record FloatInfo(double eps, double max, double smallestNormal) {}

  /**
   * The limits of an integer type.
   *
   * @param min the least value
   * @param max the largest value
   */
  public record IntegerInfo(BigInteger min, BigInteger max) {}

  /** Returns the limits of a float type or of a complex type's parts, and throws for any other. */
  public FloatInfo finfo() {
    return switch (this) {
      case FLOAT16 -> new FloatInfo(0x1p-10, 65_504, 0x1p-14);
      case BFLOAT16 -> new FloatInfo(0x1p-7, 0x1.fep127, Float.MIN_NORMAL);
      case FLOAT32, COMPLEX64 -> new FloatInfo(0x1p-23, Float.MAX_VALUE, Float.MIN_NORMAL);
      case FLOAT64, COMPLEX128 -> new FloatInfo(0x1p-52, Double.MAX_VALUE, Double.MIN_NORMAL);
      default -> throw new IllegalArgumentException("finfo: " + this + " is not a float type.");
    };
  }

  /** Returns the limits of an integer type, and throws for any other. */
  public IntegerInfo iinfo() {
    if (!isInteger()) {
      throw new IllegalArgumentException("iinfo: " + this + " is not an integer type.");
    }
    BigInteger past = BigInteger.ONE.shiftLeft(byteSize * Byte.SIZE - (isUnsigned() ? 0 : 1));
    return new IntegerInfo(
        isUnsigned() ? BigInteger.ZERO : past.negate(), past.subtract(BigInteger.ONE));
  }

  /** Returns NumPy's name for this type, such as {@code float32}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
