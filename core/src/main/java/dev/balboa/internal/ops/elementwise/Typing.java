package dev.balboa.internal.ops.elementwise;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Types;

/** Which types an element-wise op takes, and which it gives. */
enum Typing {
  /** Any type, which the result keeps. */
  ANY,
  /** Any type but bool, which the result keeps. */
  NUMERIC,
  /** Integers and bools become floats. */
  FLOATING,
  /** Integers or bool, which the result keeps. */
  BITS,
  /** Integers, which the result keeps. */
  INTEGER,
  /** Any type; the result is bool. */
  TEST,
  /** Every type is read as bool. */
  LOGICAL;

  /** Returns the type to which operands are cast, given the one that they promote to. */
  DType operandType(String op, DType promoted, Tensor... operands) {
    if (this == NUMERIC && promoted == DType.BOOL) {
      throw new IllegalArgumentException(
          "%s: cannot take %s. Cast to a number type, or use a logical op."
              .formatted(op, Axes.describe(operands)));
    }
    if ((this == INTEGER && !promoted.isInteger()) || (this == BITS && promoted.isFloating())) {
      throw new IllegalArgumentException(
          "%s: cannot take %s. Cast to one integer type.".formatted(op, Axes.describe(operands)));
    }
    return this == FLOATING ? Types.floating(promoted) : this == LOGICAL ? DType.BOOL : promoted;
  }

  DType resultType(DType operand) {
    return this == TEST ? DType.BOOL : operand;
  }
}
