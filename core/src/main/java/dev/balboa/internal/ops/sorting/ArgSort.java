package dev.balboa.internal.ops.sorting;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Order;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Sorts;

/**
 * The positions that sort along the last axis. Equal elements keep their order.
 *
 * @param order which way
 */
public record ArgSort(Order order) implements DiscreteOp {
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
  public Dense run(Dense[] inputs, Spec spec) {
    Dense keys = OrderKey.of(inputs[0]);
    Dense ascending = order == Order.DESCENDING ? (Dense) keys.bitwiseInvert() : keys;
    Dense result = Dense.allocate(spec);
    int length = (int) spec.shape().size(-1);
    try (Workspace work = new Workspace()) {
      Sorts.argsort(
          spec.shape().numElements() / Math.max(length, 1),
          length,
          work.output(result),
          work.contiguous(ascending, DType.INT64));
    }
    return result;
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(call(inputs[0].value()));
  }
}
