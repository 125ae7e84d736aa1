package dev.balboa.testing;

import static dev.balboa.DType.FLOAT32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.Arrays;

/** Assertions on tensors. */
public final class Expect {
  private Expect() {}

  /** Returns the relative error that a few operations in a type may have. */
  public static double tolerance(DType type) {
    return switch (type) {
      case FLOAT64 -> 1e-11;
      case FLOAT32 -> 1e-5;
      case FLOAT16 -> 2e-3;
      case BFLOAT16 -> 1.6e-2;
      default -> 0;
    };
  }

  /** Checks a tensor's type, shape and exact values. */
  public static void exactly(Tensor actual, DType type, Shape shape, double... values) {
    assertEquals(type, actual.dtype());
    assertEquals(shape, actual.shape());
    assertArrayEquals(values, actual.toDoubleArray());
  }

  /** Checks that two tensors have the same type and shape, and close values. */
  public static void close(Tensor expected, Tensor actual, String context) {
    assertEquals(expected.dtype(), actual.dtype(), context);
    close(Values.of(expected), Values.of(actual), actual.dtype(), context);
  }

  /**
   * Checks values that were computed in some type. Expected integers wrap to that type, and floats
   * overflow in it. The error is relative, but to no less than the typical magnitude up to 1, since
   * a sum that cancels keeps the absolute error of its terms.
   */
  public static void close(Values expected, Values actual, DType type, String context) {
    assertEquals(expected.shape(), actual.shape(), context);
    double floor =
        Math.min(
            1,
            Arrays.stream(expected.data()).filter(Double::isFinite).map(Math::abs).max().orElse(1));
    for (int i = 0; i < expected.data().length; i++) {
      double want = inType(type, expected.data()[i]);
      double got = actual.data()[i];
      double allowed = tolerance(type) * Math.max(Math.abs(want), Math.max(floor, 0.1));
      boolean same =
          Double.isFinite(want) ? Math.abs(got - want) <= allowed : Double.compare(got, want) == 0;
      if (!same) {
        fail(
            "%s: element %s is %s, not %s%nexpected %s%nactual   %s"
                .formatted(context, i, got, want, expected, actual));
      }
    }
  }

  private static double inType(DType type, double value) {
    long whole = (long) value;
    return switch (type) {
      case BOOL -> value == 0 ? 0 : 1;
      case INT8 -> (byte) whole;
      case INT16 -> (short) whole;
      case INT32 -> (int) whole;
      case UINT8 -> (double) (whole & 0xff);
      case UINT16 -> (double) (whole & 0xffff);
      case UINT32 -> (double) (whole & 0xffff_ffffL);
      case FLOAT16 -> Math.abs(value) >= 65_520 ? value * Double.POSITIVE_INFINITY : value;
      case BFLOAT16, FLOAT32 -> Float.isInfinite((float) value) ? (float) value : value;
      default -> value;
    };
  }

  /** Checks a tensor's values, each to some share of itself. */
  public static void near(Tensor actual, double share, double... values) {
    double[] found = actual.toDoubleArray();
    assertEquals(values.length, found.length);
    for (int i = 0; i < values.length; i++) {
      assertEquals(
          values[i], found[i], share * Math.abs(values[i]), "element " + i + " of " + actual);
    }
  }

  /**
   * Checks that no element of a real or complex tensor is further than some distance from the
   * expected one.
   */
  public static void within(double distance, Tensor expected, Tensor actual) {
    assertEquals(expected.shape(), actual.shape());
    assertEquals(
        0, actual.sub(expected).abs().max().item(), distance, () -> actual + " is not " + expected);
  }
}
