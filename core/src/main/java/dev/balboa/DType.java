package dev.balboa;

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
  BOOL(1),
  /** Signed 8-bit integers. */
  INT8(1),
  /** Signed 16-bit integers. */
  INT16(2),
  /** Signed 32-bit integers. */
  INT32(4),
  /** Signed 64-bit integers, the type of indices. */
  INT64(8),
  /** Unsigned 8-bit integers. */
  UINT8(1),
  /** Unsigned 16-bit integers. */
  UINT16(2),
  /** Unsigned 32-bit integers. */
  UINT32(4),
  /** Unsigned 64-bit integers. */
  UINT64(8),
  /** IEEE half precision: 11 significant bits, and a largest value of 65,504. */
  FLOAT16(2),
  /** The upper half of a float32: its range, with 8 significant bits. */
  BFLOAT16(2),
  /** Java's {@code float}, the default of the factories. */
  FLOAT32(4),
  /** Java's {@code double}. */
  FLOAT64(8);

  private final int byteSize;

  DType(int byteSize) {
    this.byteSize = byteSize;
  }

  /** Returns how many bytes one element takes. */
  public int byteSize() {
    return byteSize;
  }

  /** Returns whether this is one of the four floating-point types. */
  public boolean isFloating() {
    return this == FLOAT32 || this == FLOAT64 || this == FLOAT16 || this == BFLOAT16;
  }

  /** Returns whether this is a signed or unsigned integer type; {@link #BOOL} is neither. */
  public boolean isInteger() {
    return this != BOOL && !isFloating();
  }

  /** Returns whether this is an unsigned integer type. */
  public boolean isUnsigned() {
    return this == UINT8 || this == UINT16 || this == UINT32 || this == UINT64;
  }

  /** Returns NumPy's name for this type, such as {@code float32}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
