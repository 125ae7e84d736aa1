package dev.balboa.kernels.formula;

import dev.balboa.kernels.machine.Cpu;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;

/**
 * A value computed from the elements at one position.
 *
 * <p>An expression that is used twice is computed once. The vector loop and its scalar twin do the
 * same operations in the same order, so they agree to the last bit.
 *
 * {@snippet :
 * UnaryOperator<Expr> softsign = x -> x.div(x.abs().add(1));
 * }
 */
public final class Expr {
  private final PrimitiveOp primitive;
  private final Lane lane;
  private final List<Expr> arguments;
  private final Object detail;

  private Expr(PrimitiveOp primitive, Lane lane, Object detail, Expr... arguments) {
    this.primitive = primitive;
    this.lane = lane;
    this.detail = detail;
    this.arguments = List.of(arguments);
  }

  /** Returns the stored form of an element of the given operand. */
  public static Expr input(int operand, Lane lane) {
    return new Expr(PrimitiveOp.INPUT, lane, operand);
  }

  /** Returns a constant. */
  public static Expr constant(Lane lane, Number value) {
    return lane == Lane.MASK
        ? constant(Lane.INT, value).ne(0)
        : new Expr(PrimitiveOp.CONSTANT, lane, value);
  }

  /** Returns the operation at the root. */
  public PrimitiveOp primitive() {
    return primitive;
  }

  /** Returns the type of the value. */
  public Lane lane() {
    return lane;
  }

  /** Returns what the operation is applied to. */
  public List<Expr> arguments() {
    return arguments;
  }

  /** Returns the operand number, constant or call of the primitives that have one. */
  public Object detail() {
    return detail;
  }

  /** Returns the same operation on other arguments. */
  Expr withArguments(List<Expr> others) {
    // A truth value that is turned into a number and back is itself.
    if (primitive == PrimitiveOp.NE && others.get(1).is(0)) {
      Expr number = others.getFirst();
      if (number.primitive == PrimitiveOp.SELECT
          && number.arguments.get(1).is(1)
          && number.arguments.get(2).is(0)) {
        return number.arguments.getFirst();
      }
    }
    return others.isEmpty() ? this : new Expr(primitive, lane, detail, others.toArray(Expr[]::new));
  }

  private boolean is(int value) {
    return primitive == PrimitiveOp.CONSTANT && ((Number) detail).doubleValue() == value;
  }

  /** Returns a constant of this value's type. */
  public Expr like(Number value) {
    return constant(lane, value);
  }

  /** Returns the sum; of masks, their union. */
  public Expr add(Expr other) {
    return lane == Lane.MASK ? or(other) : apply(PrimitiveOp.ADD, other);
  }

  /** Returns the sum with a constant. */
  public Expr add(Number other) {
    return add(like(other));
  }

  /** Returns the difference. */
  public Expr sub(Expr other) {
    return apply(PrimitiveOp.SUB, other);
  }

  /** Returns the difference from a constant. */
  public Expr sub(Number other) {
    return sub(like(other));
  }

  /** Returns the product; of masks, their intersection. */
  public Expr mul(Expr other) {
    return lane == Lane.MASK ? and(other) : apply(PrimitiveOp.MUL, other);
  }

  /** Returns the product with a constant. */
  public Expr mul(Number other) {
    return mul(like(other));
  }

  /** Returns the quotient of floats. */
  public Expr div(Expr other) {
    return apply(PrimitiveOp.DIV, other);
  }

  /** Returns {@code this * factor + term}, rounded once where the processor can. */
  public Expr mulAdd(Expr factor, Expr term) {
    return lane.isFloating() && Cpu.HAS_FMA
        ? new Expr(PrimitiveOp.FMA, lane, "", this, factor, term)
        : mul(factor).add(term);
  }

  /** Returns {@code this * factor + term} for a constant factor. */
  public Expr mulAdd(Number factor, Expr term) {
    return mulAdd(like(factor), term);
  }

  /** Returns the negation. */
  public Expr neg() {
    return new Expr(PrimitiveOp.NEG, lane, "", this);
  }

  /** Returns the magnitude. */
  public Expr abs() {
    return switch (lane) {
      case FLOAT, DOUBLE -> new Expr(PrimitiveOp.ABS, lane, "", this);
      case INT, LONG -> lt(0).select(neg(), this);
      case MASK, UNSIGNED_LONG -> this;
    };
  }

  /** Returns the square root. */
  public Expr sqrt() {
    return new Expr(PrimitiveOp.SQRT, lane, "", this);
  }

  /** Returns the smaller value, or NaN if either is. */
  public Expr min(Expr other) {
    return switch (lane) {
      case INT, LONG, FLOAT, DOUBLE -> apply(PrimitiveOp.MIN, other);
      case MASK -> and(other);
      case UNSIGNED_LONG -> fromFlipped(signFlipped().min(other.signFlipped()));
    };
  }

  /** Returns the larger value, or NaN if either is. */
  public Expr max(Expr other) {
    return switch (lane) {
      case INT, LONG, FLOAT, DOUBLE -> apply(PrimitiveOp.MAX, other);
      case MASK -> or(other);
      case UNSIGNED_LONG -> fromFlipped(signFlipped().max(other.signFlipped()));
    };
  }

  /** Returns this value, raised to a bound if it lies below. NaN stays. */
  public Expr atLeast(Number bound) {
    Expr least = like(bound);
    return lt(least).select(least, this);
  }

  /** Returns this value, lowered to a bound if it lies above. NaN stays. */
  public Expr atMost(Number bound) {
    Expr most = like(bound);
    return gt(most).select(most, this);
  }

  /** Returns the bitwise or logical and. */
  public Expr and(Expr other) {
    return apply(PrimitiveOp.AND, other);
  }

  /** Returns the bitwise and with a constant. */
  public Expr and(Number other) {
    return and(like(other));
  }

  /** Returns the bitwise or logical or. */
  public Expr or(Expr other) {
    return apply(PrimitiveOp.OR, other);
  }

  /** Returns the bitwise or logical exclusive or. */
  public Expr xor(Expr other) {
    return apply(PrimitiveOp.XOR, other);
  }

  /** Returns the bitwise or logical complement. */
  public Expr not() {
    return lane == Lane.MASK ? new Expr(PrimitiveOp.NOT, lane, "", this) : xor(like(-1));
  }

  /** Shifts left, by a count that is taken modulo the lane's bits. */
  public Expr shiftLeft(Expr count) {
    return apply(PrimitiveOp.LSHL, count);
  }

  /** Shifts left. */
  public Expr shiftLeft(int count) {
    return shiftLeft(like(count));
  }

  /** Shifts right, keeping the sign if the lane has one. */
  public Expr shiftRight(Expr count) {
    return apply(lane == Lane.UNSIGNED_LONG ? PrimitiveOp.LSHR : PrimitiveOp.ASHR, count);
  }

  /** Shifts right, keeping the sign if the lane has one. */
  public Expr shiftRight(int count) {
    return shiftRight(like(count));
  }

  /** Returns whether this is less. */
  public Expr lt(Expr other) {
    return compare(PrimitiveOp.LT, other);
  }

  /** Returns whether this is less than a constant. */
  public Expr lt(Number other) {
    return lt(like(other));
  }

  /** Returns whether this is less or equal. */
  public Expr le(Expr other) {
    return compare(PrimitiveOp.LE, other);
  }

  /** Returns whether this is greater. */
  public Expr gt(Expr other) {
    return other.lt(this);
  }

  /** Returns whether this is greater than a constant. */
  public Expr gt(Number other) {
    return gt(like(other));
  }

  /** Returns whether this is greater or equal. */
  public Expr ge(Expr other) {
    return other.le(this);
  }

  /** Returns whether the two are equal. */
  public Expr eq(Expr other) {
    return compare(PrimitiveOp.EQ, other);
  }

  /** Returns whether this equals a constant. */
  public Expr eq(Number other) {
    return eq(like(other));
  }

  /** Returns whether the two differ. */
  public Expr ne(Expr other) {
    return compare(PrimitiveOp.NE, other);
  }

  /** Returns whether this differs from a constant. */
  public Expr ne(Number other) {
    return ne(like(other));
  }

  /** Returns whether this is NaN. */
  public Expr isNan() {
    return ne(this);
  }

  /** Picks by this mask. Both values are computed. */
  public Expr select(Expr whenTrue, Expr whenFalse) {
    if (whenTrue.lane == Lane.MASK) {
      return and(whenTrue).or(not().and(whenFalse));
    }
    return new Expr(PrimitiveOp.SELECT, whenTrue.lane, "", this, whenTrue, whenFalse);
  }

  /** Converts the value. Floats are truncated towards zero, and integers wrap. */
  public Expr to(Lane target) {
    if (target == lane) {
      return this;
    } else if (target == Lane.MASK) {
      return ne(0);
    } else if (lane == Lane.MASK) {
      return select(constant(target, 1), constant(target, 0));
    } else if (lane == Lane.UNSIGNED_LONG && target.isFloating()) {
      // Halving keeps the lost bit, so that the conversion still rounds correctly.
      Expr half = shiftRight(1).or(and(1)).as(Lane.LONG).to(target);
      return as(Lane.LONG).lt(0).select(half.add(half), as(Lane.LONG).to(target));
    } else if (lane.isFloating() && target == Lane.UNSIGNED_LONG) {
      Expr upperHalf = sub(0x1p63).to(Lane.LONG).add(Long.MIN_VALUE);
      return ge(like(0x1p63)).select(upperHalf, to(Lane.LONG)).as(target);
    }
    return new Expr(PrimitiveOp.CONVERT, target, "", this);
  }

  /** Reads the same bits as another type of the same size. */
  public Expr as(Lane target) {
    if (primitive == PrimitiveOp.REINTERPRET && arguments.getFirst().lane == target) {
      return arguments.getFirst();
    }
    return target == lane ? this : new Expr(PrimitiveOp.REINTERPRET, target, "", this);
  }

  /** Returns the bits of a float as an integer of its size. */
  public Expr bits() {
    return as(lane.size() == 8 ? Lane.LONG : Lane.INT);
  }

  /** Applies a Java function, in double precision. The loop is then scalar. */
  public Expr call(DoubleUnaryOperator function) {
    Call call = new Call(DoubleUnaryOperator.class, "applyAsDouble", function);
    return new Expr(PrimitiveOp.CALL, Lane.DOUBLE, call, to(Lane.DOUBLE)).to(lane);
  }

  /** Applies a Java function of two floats, in double precision. The loop is then scalar. */
  public Expr call(DoubleBinaryOperator function, Expr other) {
    Call call = new Call(DoubleBinaryOperator.class, "applyAsDouble", function);
    return new Expr(PrimitiveOp.CALL, Lane.DOUBLE, call, to(Lane.DOUBLE), other.to(Lane.DOUBLE))
        .to(lane);
  }

  /** Applies a Java function of three floats, in double precision. The loop is then scalar. */
  public Expr call(DoubleTernaryOperator function, Expr second, Expr third) {
    Call call = new Call(DoubleTernaryOperator.class, "applyAsDouble", function);
    Expr[] wide = {to(Lane.DOUBLE), second.to(Lane.DOUBLE), third.to(Lane.DOUBLE)};
    return new Expr(PrimitiveOp.CALL, Lane.DOUBLE, call, wide).to(lane);
  }

  /** Applies a Java function of two integers, as longs. The loop is then scalar. */
  public Expr callOnLongs(LongBinaryOperator function, Expr other) {
    Call call = new Call(LongBinaryOperator.class, "applyAsLong", function);
    return new Expr(PrimitiveOp.CALL, Lane.LONG, call, to(Lane.LONG), other.to(Lane.LONG)).to(lane);
  }

  /**
   * Returns this value, or where a mask holds a Java function of x, in double precision. The loop
   * keeps its vectors for as long as they have no such lane.
   */
  public Expr orRarely(Expr mask, DoubleUnaryOperator function, Expr x) {
    Call call = new Call(DoubleUnaryOperator.class, "applyAsDouble", function);
    return new Expr(PrimitiveOp.RARELY, lane, call, mask, this, x);
  }

  /** As the other {@code orRarely}, for a function of two floats. */
  public Expr orRarely(Expr mask, DoubleBinaryOperator function, Expr x, Expr y) {
    Call call = new Call(DoubleBinaryOperator.class, "applyAsDouble", function);
    return new Expr(PrimitiveOp.RARELY, lane, call, mask, this, x, y);
  }

  /** As {@code orRarely}, for a function of two integers, as longs. */
  public Expr orRarelyOnLongs(Expr mask, LongBinaryOperator function, Expr x, Expr y) {
    Call call = new Call(LongBinaryOperator.class, "applyAsLong", function);
    return new Expr(PrimitiveOp.RARELY, lane, call, mask, this, x, y);
  }

  private Expr compare(PrimitiveOp comparison, Expr other) {
    requireSameLane(other);
    return switch (lane) {
      case MASK -> to(Lane.INT).compare(comparison, other.to(Lane.INT));
      case UNSIGNED_LONG -> signFlipped().compare(comparison, other.signFlipped());
      default -> new Expr(comparison, Lane.MASK, "", this, other);
    };
  }

  private Expr signFlipped() {
    return as(Lane.LONG).add(Long.MIN_VALUE);
  }

  private static Expr fromFlipped(Expr flipped) {
    return flipped.add(Long.MIN_VALUE).as(Lane.UNSIGNED_LONG);
  }

  private Expr apply(PrimitiveOp operation, Expr other) {
    requireSameLane(other);
    return new Expr(operation, lane, "", this, other);
  }

  private void requireSameLane(Expr other) {
    if (lane != other.lane) {
      throw new IllegalArgumentException("a formula mixes " + lane + " with " + other.lane);
    }
  }
}
