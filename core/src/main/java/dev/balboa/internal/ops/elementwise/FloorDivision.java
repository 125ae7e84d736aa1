package dev.balboa.internal.ops.elementwise;

import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;

/**
 * Floor division and its remainder, as NumPy has them. An integer divided by zero gives 0. Floats
 * go through the exact remainder, so {@code 1 // 0.1} is 9, where TensorFlow's own op gives 10.
 */
final class FloorDivision {
  private FloorDivision() {}

  static Expr quotient(Expr a, Expr b) {
    return switch (a.lane()) {
      case FLOAT, DOUBLE -> floatQuotient(a, b);
      case UNSIGNED_LONG -> a.callOnLongs((x, y) -> y == 0 ? 0 : Long.divideUnsigned(x, y), b);
      default -> a.callOnLongs((x, y) -> y == 0 ? 0 : Math.floorDiv(x, y), b);
    };
  }

  static Expr remainder(Expr a, Expr b) {
    return switch (a.lane()) {
      case FLOAT, DOUBLE -> floatRemainder(a, b);
      case UNSIGNED_LONG -> a.callOnLongs((x, y) -> y == 0 ? 0 : Long.remainderUnsigned(x, y), b);
      default -> a.callOnLongs((x, y) -> y == 0 ? 0 : Math.floorMod(x, y), b);
    };
  }

  static Expr truncatedRemainder(Expr a, Expr b) {
    return switch (a.lane()) {
      case FLOAT, DOUBLE -> a.call((x, y) -> x % y, b);
      case UNSIGNED_LONG -> remainder(a, b);
      default -> a.callOnLongs((x, y) -> y == 0 ? 0 : x % y, b);
    };
  }

  private static Expr floatQuotient(Expr a, Expr b) {
    Expr rest = truncatedRemainder(a, b);
    Expr truncated = a.sub(rest).div(b);
    Expr floored = Functions.rint(overshoots(rest, b).select(truncated.sub(1), truncated));
    Expr plain = a.div(b);
    return b.eq(0).select(plain, floored.eq(0).select(Functions.copySign(floored, plain), floored));
  }

  private static Expr floatRemainder(Expr a, Expr b) {
    Expr rest = truncatedRemainder(a, b);
    return Functions.copySign(overshoots(rest, b).select(rest.add(b), rest), b);
  }

  /** Returns whether truncation went past the floor. */
  private static Expr overshoots(Expr rest, Expr divisor) {
    return rest.ne(0).and(rest.lt(0).xor(divisor.lt(0)));
  }
}
