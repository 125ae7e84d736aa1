package dev.balboa.internal.ops.elementwise;

import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.elementwise.Typing.BITS;
import static dev.balboa.internal.ops.elementwise.Typing.FLOATING;
import static dev.balboa.internal.ops.elementwise.Typing.INTEGER;
import static dev.balboa.internal.ops.elementwise.Typing.TEST;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Binary.Gradient;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import java.util.function.BinaryOperator;

/** The ops on the bits of integers, and on the sign bit of floats. */
public final class BitOps {
  /** And. */
  public static final Binary AND = bitwise("bitwiseAnd", BITS, Expr::and);

  /** Or. */
  public static final Binary OR = bitwise("bitwiseOr", BITS, Expr::or);

  /** Exclusive or. */
  public static final Binary XOR = bitwise("bitwiseXor", BITS, Expr::xor);

  /** The complement. */
  public static final Unary INVERT =
      new Unary("bitwiseInvert", INTEGER, Expr::not, Unary.Gradient.NONE);

  /** A shift to the left. A count that is negative or past the width shifts every bit out. */
  public static final Binary LEFT_SHIFT =
      bitwise("bitwiseLeftShift", INTEGER, (a, b) -> isCount(b).select(a.shiftLeft(b), a.like(0)));

  /** A shift to the right, which keeps the sign. */
  public static final Binary RIGHT_SHIFT =
      bitwise(
          "bitwiseRightShift",
          INTEGER,
          (a, b) -> isCount(b).select(a.shiftRight(b), a.lt(0).select(a.like(-1), a.like(0))));

  /** Whether the sign bit is set, as it is for -0. */
  public static final Unary SIGN_BIT =
      new Unary(
          "signBit", TEST, x -> (x.lane().isFloating() ? x.bits() : x).lt(0), Unary.Gradient.NONE);

  /** The first operand's magnitude with the second's sign. */
  public static final Binary COPY_SIGN =
      new Binary(
          "copySign",
          FLOATING,
          Functions::copySign,
          (g, a, b, _) -> where(a.signBit().eq(b.signBit()), g, g.neg()),
          Gradient.NONE);

  private BitOps() {}

  /** Flips every bit; of a bool, its one. */
  public static Tensor invert(Tensor x) {
    return x.dtype() == DType.BOOL ? x.logicalNot() : INVERT.apply(x);
  }

  private static Binary bitwise(String name, Typing typing, BinaryOperator<Expr> formula) {
    return new Binary(name, typing, formula, Gradient.NONE, Gradient.NONE);
  }

  private static Expr isCount(Expr count) {
    return count.ge(count.like(0)).and(count.lt(count.lane().size() * Byte.SIZE));
  }
}
