package dev.balboa.internal.ops.sorting;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Order;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.sorting.SortKernels;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.kernels.sorting.Sorts;

/**
 * The positions that sort along the last axis. Equal elements keep their order.
 *
 * @param order which way
 */
public record ArgSort(Order order) implements DiscreteOp, Placing.Simple {
  /** Throws if lines of a tensor are too long to sort. Call it before they are copied. */
  public static void checkLength(String op, Tensor x, long length) {
    if (length > Sorts.LONGEST) {
      throw new InvalidShapeException(
          "%s: cannot sort %s: a line must be shorter than 2^31 - 8.".formatted(op, Spec.of(x)));
    }
  }

  @Override
  public String name() {
    return "argsort";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    checkLength(name(), inputs[0], inputs[0].shape().size(-1));
    return new Spec(DType.INT64, inputs[0].shape());
  }

  @Override
  public void runInto(Dense result, Dense[] inputs) {
    SortKernels.argsort(result, inputs[0], order == Order.DESCENDING);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(call(inputs[0].value()));
  }
}
