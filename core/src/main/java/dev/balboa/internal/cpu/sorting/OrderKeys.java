package dev.balboa.internal.cpu.sorting;

import static dev.balboa.DType.INT64;
import static dev.balboa.DType.UINT32;
import static dev.balboa.DType.UINT64;

import dev.balboa.DType;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import java.util.List;

/**
 * Signed integers whose order is that of a tensor's elements, so that one kernel sorts every type.
 */
final class OrderKeys {
  private static final PerType<Elementwise> COMPARING =
      new PerType<>(type -> comparing(type, false));
  private static final PerType<Elementwise> OPPOSITE = new PerType<>(type -> comparing(type, true));
  private static final PerType<PerType<Elementwise>> ENCODERS =
      new PerType<>(type -> new PerType<>(key -> exact(type, key, true)));
  private static final PerType<PerType<Elementwise>> DECODERS =
      new PerType<>(type -> new PerType<>(key -> exact(type, key, false)));

  private OrderKeys() {}

  /**
   * Returns the address of longs in which NaN is above all, and the two zeros are alike. A narrow
   * type's keys leave the lower half 0. They may be the elements themselves, so do not change them.
   */
  static long toCompare(Workspace work, Dense x, boolean inOppositeOrder) {
    if (x.dtype() == INT64 && !inOppositeOrder) {
      return work.contiguous(x, INT64);
    }
    return write(work, (inOppositeOrder ? OPPOSITE : COMPARING).get(x.dtype()), x, INT64);
  }

  /** Returns the address of new keys of some type, from which the elements can be had again. */
  static long encode(Workspace work, Dense x, DType key) {
    return write(work, ENCODERS.get(x.dtype()).get(key), x, key);
  }

  /** Returns how many bits of an encoded key lie below a float's exponent, or 0 for other types. */
  static int fractionBits(DType type) {
    return type.isFloating() ? -Math.getExponent(type.finfo().eps()) : 0;
  }

  /** As {@link #fractionBits}, for the keys of {@link #toCompare}. */
  static int comparedFractionBits(DType type) {
    return type.isFloating() && type != DType.FLOAT64
        ? fractionBits(DType.FLOAT32) + Integer.SIZE
        : fractionBits(type);
  }

  /** Writes the elements of such keys into a new tensor. */
  static void decode(Workspace work, long keys, DType key, Dense result) {
    long[] count = {result.shape().numElements()};
    DECODERS
        .get(result.dtype())
        .get(key)
        .run(
            count,
            Operand.dense(work.output(result), count, result.dtype().byteSize()),
            Operand.dense(keys, count, key.byteSize()));
  }

  private static long write(Workspace work, Elementwise kernel, Dense x, DType key) {
    long[] sizes = x.shape().toArray();
    long keys = work.temporary(Dense.byteSize(key, x.shape()));
    kernel.run(sizes, Operand.dense(keys, sizes, key.byteSize()), work.operand(x));
    return keys;
  }

  private static Elementwise comparing(DType type, boolean inOppositeOrder) {
    return Elementwise.of(
        "orderKey",
        List.of(Types.element(type)),
        Element.INT64,
        x ->
            inOppositeOrder
                ? comparingKey(type, x.getFirst()).not()
                : comparingKey(type, x.getFirst()));
  }

  private static Expr comparingKey(DType type, Expr x) {
    Expr key = x;
    if (x.lane().isFloating()) {
      Expr magnitude = x.abs().bits();
      Expr largest = magnitude.like(x.lane() == Lane.FLOAT ? Integer.MAX_VALUE : Long.MAX_VALUE);
      key = x.isNan().select(largest, x.lt(0).select(magnitude.neg(), magnitude));
    } else if (type == UINT32 || type == UINT64) {
      key = x.as(Lane.LONG).sub(1L << (type.byteSize() * Byte.SIZE - 1));
    }
    return type.byteSize() == Long.BYTES ? key : key.to(Lane.LONG).shiftLeft(Integer.SIZE);
  }

  private static Elementwise exact(DType type, DType key, boolean encodes) {
    Element bits = Element.ofSize(type.byteSize());
    Element wide = Types.element(key);
    return encodes
        ? Elementwise.of(
            "toKey", List.of(bits), wide, x -> turned(type, withPositiveNan(type, x.getFirst())))
        : Elementwise.of(
            "fromKey", List.of(wide), bits, x -> turned(type, x.getFirst().to(bits.lane())));
  }

  private static Expr withPositiveNan(DType type, Expr bits) {
    if (!type.isFloating()) {
      return bits;
    }
    Element floats = Types.element(type);
    return floats.decode(bits.as(floats.stored())).isNan().select(bits.and(~signBit(type)), bits);
  }

  /** Makes sign-extended bits order as their values do. It is its own inverse. */
  private static Expr turned(DType type, Expr bits) {
    if (type.isFloating()) {
      return bits.lt(0).select(bits.xor(bits.like(~signBit(type))), bits);
    }
    return type.isUnsigned() ? bits.xor(bits.like(signBit(type))) : bits;
  }

  private static long signBit(DType type) {
    return -1L << (type.byteSize() * Byte.SIZE - 1);
  }
}
