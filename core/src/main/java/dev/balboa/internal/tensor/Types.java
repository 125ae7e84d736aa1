package dev.balboa.internal.tensor;

import static dev.balboa.DType.BOOL;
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
      new PerType<>(type -> Element.valueOf(type.name()));

  private static final PerType<PerType<Elementwise>> CONVERTERS =
      new PerType<>(from -> new PerType<>(to -> newConverter(from, to)));

  private Types() {}

  /** Returns the type in which two tensors meet. */
  public static DType promote(DType a, DType b) {
    if (a == b || b == BOOL) {
      return a;
    } else if (a == BOOL) {
      return b;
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
        .sorted(Comparator.comparing(DType::isFloating).reversed())
        .reduce(Types::promote)
        .orElseThrow();
  }

  /**
   * Returns the float type for statistics of a type: float64 for integers, and at least float32.
   */
  public static DType exactFloating(DType type) {
    return type.isFloating() ? working(type) : FLOAT64;
  }

  /**
   * Returns the float type that a tensor takes when it must become a float by itself: float32 if
   * that holds all of its values, and else float64.
   */
  public static DType floating(DType type) {
    return type.isFloating() ? type : type.byteSize() >= 4 ? FLOAT64 : FLOAT32;
  }

  /** Returns the type that arithmetic is done in: 16-bit floats are computed as float32. */
  public static DType working(DType type) {
    return type.isFloating() && type.byteSize() == 2 ? FLOAT32 : type;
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
        ? Copies.kernel(from.byteSize())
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
