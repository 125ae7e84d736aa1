package dev.balboa.nn;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Types;
import java.util.function.UnaryOperator;

/** The checks and promotions that this package's functions share. */
final class Arguments {
  private Arguments() {}

  /** Returns the float type in which some operands meet. */
  static DType floatType(String op, Tensor... operands) {
    DType type = DType.BOOL;
    for (Tensor operand : operands) {
      type = Types.promote(type, Dispatch.usable(op, operand).dtype());
    }
    return Types.floating(type);
  }

  /** Applies a function to a tensor as floats of 32 bits or more, so a 16-bit one rounds once. */
  static Tensor widened(String op, Tensor x, UnaryOperator<Tensor> function) {
    DType type = floatType(op, x);
    return function.apply(x.cast(Types.working(type))).cast(type);
  }

  /** Returns whether two sizes are the same, or may be. */
  static boolean agree(long first, long second) {
    return first == second || first < 0 || second < 0;
  }

  static double finite(String op, String role, double value) {
    return check(Double.isFinite(value), op, role, "finite", value);
  }

  static double positive(String op, String role, double value) {
    return check(value > 0 && Double.isFinite(value), op, role, "finite and above 0", value);
  }

  static double notNegative(String op, String role, double value) {
    return check(value >= 0 && Double.isFinite(value), op, role, "finite and 0 or more", value);
  }

  static double fraction(String op, String role, double value) {
    return check(value >= 0 && value <= 1, op, role, "from 0 to 1", value);
  }

  static double belowOne(String op, String role, double value) {
    return check(value >= 0 && value < 1, op, role, "at least 0 and below 1", value);
  }

  private static double check(boolean holds, String op, String role, String rule, double value) {
    if (!holds) {
      throw new IllegalArgumentException(
          "%s: the %s must be %s, not %s.".formatted(op, role, rule, value));
    }
    return value;
  }
}
