package dev.balboa.internal.ops.functions;

import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Side;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Types;

/** Linear interpolation. */
public final class Interpolation {
  private Interpolation() {}

  /**
   * Returns the values at some points of the broken line through others. It is level outside them.
   */
  public static Tensor interp(Tensor x, Tensor knots, Tensor values) {
    String op = "interp";
    Axes.requireVectors(op, knots, values);
    DType met =
        Types.promote(Types.promote(Dispatch.usable(op, x).dtype(), knots.dtype()), values.dtype());
    DType type = Types.exactFloating(met);
    // Integer coordinates, such as timestamps, are converted to float64. The values' narrower
    // float type could merge neighbours.
    DType places =
        Types.promote(
            type,
            Types.promote(Types.exactFloating(x.dtype()), Types.exactFloating(knots.dtype())));
    Tensor at = x.cast(places);
    Tensor xs =
        RuntimeCheck.that(
            op,
            knots.shapeTensor().eq(values.shapeTensor()),
            "there must be a value for each point",
            knots.cast(places));
    xs =
        RuntimeCheck.that(
            op, xs.get("1:").ge(xs.get(":-1")), "the known points must be in ascending order", xs);
    Tensor after = xs.searchSorted(at, Side.RIGHT);
    Tensor left = after.sub(1).maximum(0);
    Tensor right = after.minimum(Size.of(xs, 0).tensor().sub(1));
    Tensor outside = left.eq(right);
    Tensor start = xs.take(left, 0);
    Tensor fraction =
        where(outside, 0, at.sub(start)).div(where(outside, 1, xs.take(right, 0).sub(start)));
    Tensor ys = values.cast(type);
    return where(at.isNan(), at, between(ys.take(left, 0), ys.take(right, 0), fraction.cast(type)))
        .cast(Types.floating(met));
  }

  /**
   * Returns the point some fraction of the way from one value to another, which may be infinite.
   */
  static Tensor between(Tensor low, Tensor high, Tensor fraction) {
    Tensor gap = high.sub(low);
    Tensor usual = gap.isFinite();
    Tensor weighted =
        low.mul(Balboa.sub(1, fraction)).add(where(fraction.eq(0), 0, high).mul(fraction));
    return where(usual, low.add(where(usual, gap, 0).mul(fraction)), weighted);
  }
}
