package dev.balboa.onnx.wire;

import dev.balboa.DType;
import dev.balboa.internal.files.Float8;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** ONNX's numbers for element types. */
public final class OnnxTypes {
  static final int UINT4 = 21;
  static final int INT4 = 22;

  /**
   * Each name stands at its number. Those that Balboa has are spelt as {@link DType} spells them.
   */
  private static final List<String> NAMES =
      List.of(
          "?",
          "float32",
          "uint8",
          "int8",
          "uint16",
          "int16",
          "int32",
          "int64",
          "string",
          "bool",
          "float16",
          "float64",
          "uint32",
          "uint64",
          "complex64",
          "complex128",
          "bfloat16",
          "float8e4m3fn",
          "float8e4m3fnuz",
          "float8e5m2",
          "float8e5m2fnuz",
          "uint4",
          "int4",
          "float4e2m1",
          "float8e8m0",
          "uint2",
          "int2");

  private static final Map<String, DType> TYPES =
      Stream.of(DType.values())
          .collect(Collectors.toUnmodifiableMap(DType::toString, type -> type));

  private OnnxTypes() {}

  /** Returns a type's name, or {@code "?"} if the number is that of none. */
  public static String name(long number) {
    return NAMES.get(number > 0 && number < NAMES.size() ? (int) number : 0);
  }

  /** Returns a type's number. */
  public static int number(DType type) {
    return NAMES.indexOf(type.toString());
  }

  /** Returns the type of a number, if a tensor can have that. */
  public static @Nullable DType find(long number) {
    return TYPES.get(name(number));
  }

  /** Returns the type of a number, or throws if no tensor can have that. */
  public static DType of(long number) {
    DType type = find(number);
    if (type == null) {
      throw new IllegalArgumentException("the type %s is not supported.".formatted(name(number)));
    }
    return type;
  }

  /** Returns whether constants of a type that no tensor has are read into a wider one. */
  public static boolean isWidened(int number) {
    return number == UINT4 || number == INT4 || float8(number) != null;
  }

  static @Nullable Float8 float8(int number) {
    return switch (name(number)) {
      case "float8e4m3fn" -> Float8.E4M3;
      case "float8e4m3fnuz" -> Float8.E4M3FNUZ;
      case "float8e5m2" -> Float8.E5M2;
      case "float8e5m2fnuz" -> Float8.E5M2FNUZ;
      case "float8e8m0" -> Float8.E8M0;
      default -> null;
    };
  }
}
