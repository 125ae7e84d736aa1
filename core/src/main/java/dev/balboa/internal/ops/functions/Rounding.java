package dev.balboa.internal.ops.functions;

import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Types;

/** Rounds to a number of decimals. */
public final class Rounding {
  /** The largest power of ten that float64 holds. */
  private static final int MOST_DECIMALS = 308;

  /** The largest one that every 64-bit integer type holds. */
  private static final int MOST_DIGITS = 18;

  // Each takes the numbers, and a power of ten. From 2^52 on, a scaled number has no fraction to
  // lose.
  private static final Fused TO_FRACTION =
      new Fused(
          "round",
          x -> {
            Tensor scaled = x[0].cast(FLOAT64).mul(x[1]);
            return where(
                scaled.abs().lt(0x1p52), scaled.round().div(x[1]).cast(x[0].dtype()), x[0]);
          });
  private static final Fused TO_MULTIPLE =
      new Fused("round", x -> x[0].cast(FLOAT64).div(x[1]).round().mul(x[1]).cast(x[0].dtype()));

  private Rounding() {}

  /** See {@link Tensor#round(int)}. */
  public static Tensor toDecimals(Tensor x, int decimals) {
    boolean isInexact = Types.isInexact(Dispatch.usable("round", x).dtype());
    if (decimals < (isInexact ? -MOST_DECIMALS : -MOST_DIGITS) || decimals > MOST_DECIMALS) {
      throw new IllegalArgumentException(
          "round: %s decimals are out of range for %s.".formatted(decimals, x.dtype()));
    } else if (!isInexact) {
      return decimals >= 0 ? x : toMultiple(x, Math.powExact(10L, -decimals));
    }
    Tensor unit = tensor(Double.parseDouble("1e" + Math.abs(decimals)));
    return ComplexTensor.map(
        stopGradient(x), part -> (decimals >= 0 ? TO_FRACTION : TO_MULTIPLE).apply(part, unit));
  }

  /** Integers stay exact, however large. */
  private static Tensor toMultiple(Tensor x, long unit) {
    Tensor wide = x.cast(Reduce.totalType(x.dtype()));
    Tensor count = wide.floorDivide(unit);
    Tensor rest = wide.remainder(unit);
    Tensor goesUp =
        rest.gt(unit / 2).logicalOr(rest.eq(unit / 2).logicalAnd(count.remainder(2).ne(0)));
    return count.add(goesUp).mul(unit).cast(x.dtype());
  }
}
