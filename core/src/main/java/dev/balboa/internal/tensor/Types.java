package dev.balboa.internal.tensor;

import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.COMPLEX128;
import static dev.balboa.DType.COMPLEX64;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT16;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Element;
import java.util.Comparator;
import java.util.List;

/** How types promote, and how their elements convert. */
public final class Types {
  private static final PerType<Element> ELEMENTS =
      new PerType<>(type -> Element.valueOf(requireReal(type).name()));

  private static final PerType<PerType<Elementwise>> CONVERTERS =
      new PerType<>(from -> new PerType<>(to -> newConverter(from, to)));

  private Types() {}

  /** Returns the type in which two tensors meet. */
  public static DType promote(DType a, DType b) {
    if (a == b || b == BOOL) {
      return a;
    } else if (a == BOOL) {
      return b;
    } else if (a.isComplex() || b.isComplex()) {
      return complexOf(promote(part(a), part(b)));
    } else if (a.isFloating() != b.isFloating()) {
      return a.isFloating() ? a : b;
    } else if (a.isFloating() && a.byteSize() == b.byteSize()) {
      return FLOAT32;
    } else if (a.isUnsigned() == b.isUnsigned()) {
      return a.byteSize() > b.byteSize() ? a : b;
    }
    DType signed = a.isUnsigned() ? b : a;
    DType unsigned = a.isUnsigned() ? a : b;
    return signed.byteSize() > unsigned.byteSize() ? signed : signedAbove(unsigned);
  }

  /** As {@link #promote}, but an integer that meets a float is not rounded to that float's type. */
  public static DType promoteExactly(DType a, DType b) {
    DType met = promote(a, b);
    DType integer = a.isInteger() ? a : b;
    return met.isFloating() && !integer.canCast(met) ? promote(met, floating(integer)) : met;
  }

  /** Returns the type in which one or more tensors meet, whatever their order. */
  public static DType promote(List<Tensor> tensors) {
    // Floats first, since two integer types can meet in a float that neither has.
    return tensors.stream()
        .map(Tensor::dtype)
        .sorted(Comparator.comparing(Types::isInexact).reversed())
        .reduce(Types::promote)
        .orElseThrow();
  }

  /**
   * Returns the float type for statistics of a type: float64 for integers, and at least float32.
   */
  public static DType exactFloating(DType type) {
    return isInexact(type) ? working(type) : FLOAT64;
  }

  /**
   * Returns the float type that a tensor takes when it must become a float by itself: float32 if
   * that holds all of its values, and else float64.
   */
  public static DType floating(DType type) {
    return isInexact(type) ? type : type.byteSize() >= 4 ? FLOAT64 : FLOAT32;
  }

  /** Returns the type that arithmetic is done in: 16-bit floats are computed as float32. */
  public static DType working(DType type) {
    return type.isFloating() && type.byteSize() == 2 ? FLOAT32 : type;
  }

  /** Returns whether a type is floating or complex. */
  public static boolean isInexact(DType type) {
    return type.isFloating() || type.isComplex();
  }

  /** Returns the type of a complex type's parts, and any other type itself. */
  public static DType part(DType type) {
    return type == COMPLEX64 ? FLOAT32 : type == COMPLEX128 ? FLOAT64 : type;
  }

  /** Returns the complex type that a tensor takes when it must become complex by itself. */
  public static DType complexOf(DType type) {
    return floating(part(type)) == FLOAT64 ? COMPLEX128 : COMPLEX64;
  }

  /** Returns a type, or throws if it is complex. No kernel takes a complex element. */
  static DType requireReal(DType type) {
    if (type.isComplex()) {
      throw new IllegalArgumentException(
          "this call takes real numbers, not %s. %s".formatted(type, ComplexTensor.ADVICE));
    }
    return type;
  }

  /** Returns the kernels' name for a type. */
  public static Element element(DType type) {
    return ELEMENTS.get(type);
  }

  /** Returns the kernel that casts, or copies if the types are the same. */
  public static Elementwise converter(DType from, DType to) {
    return CONVERTERS.get(from).get(to);
  }

  private static Elementwise newConverter(DType from, DType to) {
    return from == to
        ? Copies.kernel(requireReal(from).byteSize())
        : Elementwise.of("cast", List.of(element(from)), element(to), List::getFirst);
  }

  private static DType signedAbove(DType unsigned) {
    return switch (unsigned) {
      case UINT8 -> INT16;
      case UINT16 -> INT32;
      case UINT32 -> INT64;
      default -> FLOAT64;
    };
  }
}
