package dev.balboa.internal.ops.functions;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;

/** Evenly spaced values. A range that its type cannot hold, or cannot tell apart, is refused. */
public final class Ranges {
  /** Takes the positions, the step, the start, and the position that gets exactly the stop. */
  private static final Fused SPACED =
      new Fused("linspace", x -> Balboa.where(x[0].eq(x[3]), x[4], x[0].mul(x[1]).add(x[2])));

  private Ranges() {}

  /** Returns values from a start towards a stop, computed in int64. */
  public static Tensor arange(DType type, long start, long stop, long step) {
    return inType("arange", Creation.arange(start, stop, step), type, (double) step);
  }

  /** Returns values from a start towards a stop, computed in float64. */
  public static Tensor arange(DType type, double start, double stop, double step) {
    double count = Math.ceil((stop - start) / step);
    if (!(count < 0x1p62) || step == 0) {
      throw new IllegalArgumentException(
          "arange: cannot count from %s to %s in steps of %s.".formatted(start, stop, step));
    }
    return inType("arange", Iota.of(Size.of((long) count)).mul(step).add(start), type, step);
  }

  /** Returns 0, 1, ... up to an integer scalar. */
  public static Tensor arange(Tensor stop) {
    if (!Dispatch.usable("arange", stop).dtype().isInteger() || stop.rank() != 0) {
      throw new IllegalArgumentException(
          "arange: the stop must be an integer scalar, not " + Spec.of(stop) + ".");
    }
    Tensor length = stop.cast(DType.INT64);
    return Iota.of(
        Size.of(
            stop.dtype() == DType.UINT64
                ? RuntimeCheck.that("arange", length.ge(0), "the stop must be below 2^63", length)
                : length));
  }

  /** Returns evenly spaced values of some type, both ends included. Integers are rounded down. */
  public static Tensor linspace(DType type, double start, double stop, long count) {
    String op = "linspace";
    // The distance between two finite ends may overflow, and half of it cannot.
    Tensor values =
        Double.isInfinite(stop - start)
            ? linspace(op, Balboa.tensor(start / 2), Balboa.tensor(stop / 2), count).mul(2)
            : linspace(op, Balboa.tensor(start), Balboa.tensor(stop), count);
    double step = (stop - start) / (double) Math.max(count - 1, 1);
    // Rounding down repeats values on purpose, as it does to spread many items over a few bins.
    boolean mayRepeat = start == stop || (!type.isFloating() && Math.abs(step) < 1);
    return inType(op, type.isInteger() ? values.floor() : values, type, mayRepeat ? 0 : step);
  }

  /** Returns evenly spaced float64 values between two scalars, both included. */
  public static Tensor linspace(String op, Tensor start, Tensor stop, long count) {
    if (count < 0) {
      throw new InvalidShapeException(
          op + ": the count must not be negative, but is " + count + ".");
    }
    Tensor positions = Iota.of(Size.of(count));
    Tensor step = stop.sub(start).div(Math.max(count - 1, 1));
    return SPACED.apply(positions, step, start, Balboa.tensor(count < 2 ? -1 : count - 1), stop);
  }

  /** Casts a monotonic vector, whose values must stay distinct unless the step is 0. */
  private static Tensor inType(String op, Tensor exact, DType type, double step) {
    Tensor values = exact.cast(type);
    if (exact.size(0) == 0) {
      return values;
    }
    Tensor ends = exact.take(Balboa.tensor(0, -1), 0);
    if (!holds(type, ends)) {
      throw new IllegalArgumentException(
          "%s: %s cannot hold the values from %s to %s. Pass a wider type."
              .formatted(op, type, ends.getDouble(0), ends.getDouble(1)));
    }
    double largest = Math.max(Math.abs(ends.getDouble(0)), Math.abs(ends.getDouble(1)));
    if (step != 0
        && Math.abs(step) <= 4 * resolution(type, largest)
        && values.get("1:").eq(values.get(":-1")).any().getBoolean()) {
      throw new IllegalArgumentException(
          "%s: %s cannot tell values near %s apart in steps of %s. Pass a wider type, or count from 0."
              .formatted(op, type, largest, step));
    }
    return values;
  }

  private static boolean holds(DType type, Tensor ends) {
    if (type.isFloating()) {
      return ends.cast(type).isFinite().arrayEqual(ends.isFinite());
    }
    return type == DType.BOOL || ends.trunc().cast(type).eq(ends.trunc()).all().getBoolean();
  }

  /** Returns a bound on the gap between neighbouring values of a type, up to some magnitude. */
  private static double resolution(DType type, double largest) {
    if (!type.isFloating()) {
      return Math.max(1, Math.ulp(largest));
    }
    return Math.max(largest, type.finfo().smallestNormal()) * type.finfo().eps();
  }
}
