package dev.balboa.internal.tensor;

import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.COMPLEX128;
import static dev.balboa.DType.COMPLEX64;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;

/** Single numbers, on their way between Java and tensors. */
public final class Scalars {
  private Scalars() {}

  /** Returns a Java integer as a scalar that can meet a tensor of that type without widening it. */
  public static Tensor weak(String op, DType beside, long value) {
    return of(op, beside == DType.BOOL ? DType.INT64 : beside, value);
  }

  /** Returns a Java float as a scalar of the type that it gives a tensor of that type. */
  public static Tensor weak(String op, DType beside, double value) {
    return of(op, Types.floating(beside), value);
  }

  /**
   * Returns a Java integer as the operand of arithmetic in some type. If that is a float type that
   * would round the number, the scalar has a wider one.
   */
  public static Tensor operand(String op, DType beside, long value) {
    DType type = Types.part(beside);
    if (type.isFloating() && type != DType.FLOAT64 && (double) (float) value != (double) value) {
      return of(op, DType.FLOAT64, value);
    }
    return type.isFloating() ? operand(op, type, (double) value) : of(op, type, value);
  }

  /**
   * Returns a Java float as the operand of arithmetic in a float type. It is rounded to float32, in
   * which 16-bit floats are computed too, unless it lies outside that type's range.
   */
  public static Tensor operand(String op, DType beside, double value) {
    DType type = Types.part(beside);
    float rounded = (float) value;
    boolean isInRange = rounded == value || !Double.isFinite(value) || isNormal(Math.abs(rounded));
    if (type == DType.FLOAT64 || !isInRange) {
      return of(op, DType.FLOAT64, value);
    }
    boolean fits =
        switch (type) {
          case FLOAT16 ->
              Float.compare(Float.float16ToFloat(Float.floatToFloat16(rounded)), rounded) == 0;
          case BFLOAT16 -> (short) Float.floatToRawIntBits(rounded) == 0;
          default -> true;
        };
    return of(op, fits ? type : DType.FLOAT32, (double) rounded);
  }

  private static boolean isNormal(float magnitude) {
    return magnitude >= Float.MIN_NORMAL && magnitude <= Float.MAX_VALUE;
  }

  /** Returns a scalar of a type, or throws if an integer type cannot hold the value. */
  public static Tensor of(String op, DType type, long value) {
    if (Types.isInexact(type)) {
      return switch (type) {
        case FLOAT32 -> ofFloat((float) value);
        case FLOAT64 -> of(op, type, (double) value);
        default -> ofBits(DType.INT64, value).cast(type);
      };
    }
    long bits = type == DType.BOOL && value != 0 ? 1 : value;
    if (toLong(type, truncate(type, bits)) != bits || (type.isUnsigned() && value < 0)) {
      throw outOfRange(op, type, Long.toString(value));
    }
    return ofBits(type, bits);
  }

  /** Returns a scalar of a type, or throws if an integer type cannot hold the value exactly. */
  public static Tensor of(String op, DType type, double value) {
    return switch (type) {
      case FLOAT64 -> ofBits(type, Double.doubleToRawLongBits(value));
      case FLOAT32 -> ofFloat((float) value);
      case FLOAT16, BFLOAT16, BOOL, COMPLEX64, COMPLEX128 ->
          of(op, DType.FLOAT64, value).cast(type);
      default -> {
        if (type == DType.UINT64 && value >= 0x1p63 && value < 0x1p64) {
          yield ofBits(type, (long) (value - 0x1p64));
        }
        if (value != Math.rint(value) || value < -0x1p63 || value >= 0x1p63) {
          throw outOfRange(op, type, Double.toString(value));
        }
        yield of(op, type, (long) value);
      }
    };
  }

  /** Returns the scalar with these bits. */
  public static Dense ofBits(DType type, long bits) {
    Dense scalar = Dense.allocate(Types.requireReal(type), Shape.scalar());
    scalar.storage().setBits(0, type.byteSize(), bits);
    return scalar;
  }

  /** Returns the scalar 0 of any type. */
  public static Tensor zero(DType type) {
    return type.isComplex() ? of("zero", type, 0) : ofBits(type, 0);
  }

  /** Returns the value of an element from its zero-extended bits, rounded if need be. */
  public static double toDouble(DType type, long bits) {
    return switch (type) {
      case FLOAT64 -> Double.longBitsToDouble(bits);
      case FLOAT32 -> Float.intBitsToFloat((int) bits);
      case FLOAT16 -> Float.float16ToFloat((short) bits);
      case BFLOAT16 -> Float.intBitsToFloat((int) bits << 16);
      // Halving keeps the lost bit, so that the conversion still rounds correctly.
      case UINT64 -> bits < 0 ? 2.0 * ((bits >>> 1) | (bits & 1)) : (double) bits;
      default -> (double) toLong(type, bits);
    };
  }

  /** Returns the value of an element from its zero-extended bits, as a cast to int64 gives it. */
  public static long toLong(DType type, long bits) {
    return switch (type) {
      case INT8 -> (byte) bits;
      case INT16 -> (short) bits;
      case INT32 -> (int) bits;
      case FLOAT16, BFLOAT16, FLOAT32, FLOAT64 -> (long) toDouble(type, bits);
      default -> bits;
    };
  }

  private static Dense ofFloat(float value) {
    return ofBits(DType.FLOAT32, Float.floatToRawIntBits(value));
  }

  private static long truncate(DType type, long value) {
    return value & (-1L >>> (Long.SIZE - Byte.SIZE * type.byteSize()));
  }

  private static IllegalArgumentException outOfRange(String op, DType type, String value) {
    return new IllegalArgumentException(
        "%s: the scalar %s is out of range for %s. Cast the tensor to a type that holds it."
            .formatted(op, value, type));
  }
}
