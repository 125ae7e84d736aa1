package dev.balboa.internal.ops.sorting;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An int64 whose order is the element's: NaN above all, and the two zeros alike. Sorting and
 * searching work on these, so they need one kernel for all types.
 */
public final class OrderKey extends Pointwise {
  private static final OrderKey OP = new OrderKey();

  private final PerType<Elementwise> kernels =
      new PerType<>(type ->
          Elementwise.of(
              name(), List.of(Types.element(type)), Element.INT64, x -> key(x.getFirst())));

  private OrderKey() {
    super("orderKey");
  }

  /** Calls the op. */
  public static Tensor of(Tensor x) {
    return x.dtype() == DType.INT64 ? x : OP.call(x);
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

  @Override
  protected DType resultType(DType input) {
    return DType.INT64;
  }

  @Override
  public Elementwise kernel(DType input) {
    return kernels.get(input);
  }

  @Override
  protected @Nullable Tensor localGradient(
      int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return null;
  }
}
