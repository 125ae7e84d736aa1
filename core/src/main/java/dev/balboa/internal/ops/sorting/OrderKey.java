package dev.balboa.internal.ops.sorting;

import static dev.balboa.DType.INT64;

import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import java.util.List;

/**
 * An int64 whose order is the element's: NaN above all, and the two zeros alike. Sorting and
 * searching work on these, so they need one kernel for all types.
 */
final class OrderKey {
  private static final PerType<Elementwise> KERNELS =
      new PerType<>(type ->
          Elementwise.of(
              "orderKey", List.of(Types.element(type)), Element.INT64, x -> key(x.getFirst())));

  private OrderKey() {}

  static Dense of(Dense x) {
    return x.dtype() == INT64
        ? x
        : Pointwise.map(KERNELS.get(x.dtype()), new Spec(INT64, x.shape()), x);
  }

  private static Expr key(Expr x) {
    if (!x.lane().isFloating()) {
      return x.lane() == Lane.UNSIGNED_LONG ? x.as(Lane.LONG).add(Long.MIN_VALUE) : x.to(Lane.LONG);
    }
    Expr wide = x.to(Lane.DOUBLE);
    Expr magnitude = wide.abs().bits();
    return wide.isNan()
        .select(magnitude.like(Long.MAX_VALUE), wide.lt(0).select(magnitude.neg(), magnitude));
  }
}
