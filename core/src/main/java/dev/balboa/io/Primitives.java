package dev.balboa.io;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.Map;
import java.util.Objects;

/** Java's primitives and arrays of them as tensors, bit for bit. */
final class Primitives {
  private static final Map<Class<?>, DType> TYPES =
      Map.of(
          boolean.class, DType.BOOL,
          byte.class, DType.INT8,
          short.class, DType.INT16,
          char.class, DType.UINT16,
          int.class, DType.INT32,
          long.class, DType.INT64,
          float.class, DType.FLOAT32,
          double.class, DType.FLOAT64);

  private Primitives() {}

  static Spec spec(Object value) {
    Shape shape =
        value.getClass().isArray() ? Shape.vector(Array.getLength(value)) : Shape.scalar();
    return new Spec(Objects.requireNonNull(TYPES.get(element(value))), shape);
  }

  static Dense toTensor(Object value) {
    Spec spec = spec(value);
    boolean array = value.getClass().isArray();
    return Dense.ofBits(
        spec.dtype(), spec.shape(), i -> bits(array ? Array.get(value, (int) i) : value));
  }

  /** Returns a new value of a template's class, from a tensor of the template's spec. */
  static Object like(Object template, Dense tensor) {
    if (!template.getClass().isArray()) {
      return box(tensor.dtype(), tensor.bitsAt(0));
    }
    int length = Array.getLength(template);
    Object array = Array.newInstance(element(template), length);
    for (int i = 0; i < length; i++) {
      Array.set(array, i, box(tensor.dtype(), tensor.bitsAt(i)));
    }
    return array;
  }

  private static Class<?> element(Object value) {
    Class<?> type = value.getClass();
    return type.isArray()
        ? type.componentType()
        : MethodType.methodType(type).unwrap().returnType();
  }

  private static long bits(Object boxed) {
    return switch (boxed) {
      case Boolean value -> value ? 1 : 0;
      case Character value -> value;
      case Float value -> Float.floatToRawIntBits(value);
      case Double value -> Double.doubleToRawLongBits(value);
      default -> ((Number) boxed).longValue();
    };
  }

  private static Object box(DType dtype, long bits) {
    return switch (dtype) {
      case BOOL -> bits != 0;
      case INT8 -> (byte) bits;
      case INT16 -> (short) bits;
      case UINT16 -> (char) bits;
      case INT32 -> (int) bits;
      case FLOAT32 -> Float.intBitsToFloat((int) bits);
      case FLOAT64 -> Double.longBitsToDouble(bits);
      default -> bits;
    };
  }
}
