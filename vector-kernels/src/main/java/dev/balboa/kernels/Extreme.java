package dev.balboa.kernels;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import java.util.List;

/**
 * The largest or smallest of a formula's float values along some axes, or NaN. It compares them as
 * integers, since the instructions for floats that mind NaN and -0 take several times as long.
 */
public final class Extreme implements AxisKernel {
  private final ReductionKernel keys;
  private final Elementwise decode;
  private final int size;

  /** Makes a kernel whose result is float32 or float64. Its loops are generated on first use. */
  public Extreme(Formula terms, Element total, boolean isLargest) {
    size = total.size();
    Element key = Element.ofSize(size);
    Expr term = terms.output().decode(terms.body().as(terms.output().stored())).to(total.lane());
    long top = ~(-1L << (size * Byte.SIZE - 1));
    Expr ordered =
        term.isNan().select(term.bits().like(isLargest ? top : ~top), turned(term.bits(), top));
    long infinity = size == Float.BYTES ? 0x7f80_0000L : 0x7ff0L << 48;
    keys =
        ReductionKernel.of(
            isLargest ? "max" : "min",
            new Formula(terms.inputs(), key, ordered),
            key,
            isLargest ? Expr::max : Expr::min,
            isLargest ? ~infinity : infinity);
    decode =
        Elementwise.of(
            "fromKey",
            List.of(key),
            total,
            x -> {
              Expr value = turned(x.getFirst(), top).as(total.lane());
              return value.isNan().select(value.like(Double.NaN), value);
            });
  }

  /** Flips all but the sign of a negative float's bits, which makes them order as it does. */
  private static Expr turned(Expr bits, long top) {
    return bits.xor(bits.shiftRight(bits.lane().size() * Byte.SIZE - 1).and(top));
  }

  @Override
  public void run(long[] sizes, boolean[] reduced, long output, Operand... inputs) {
    keys.run(sizes, reduced, output, inputs);
    long[] count = countOfResults(sizes, reduced);
    Operand results = Operand.dense(output, count, size);
    decode.run(count, results, results);
  }

  @Override
  public Runnable bind(long[] sizes, boolean[] reduced, long output, Operand... inputs) {
    Runnable finding = keys.bind(sizes, reduced, output, inputs);
    long[] count = countOfResults(sizes, reduced);
    Operand results = Operand.dense(output, count, size);
    Runnable decoding = decode.bind(count, results, results);
    return () -> {
      finding.run();
      decoding.run();
    };
  }

  private static long[] countOfResults(long[] sizes, boolean[] reduced) {
    long[] count = {1};
    for (int axis = 0; axis < sizes.length; axis++) {
      count[0] *= reduced[axis] ? 1 : sizes[axis];
    }
    return count;
  }
}
