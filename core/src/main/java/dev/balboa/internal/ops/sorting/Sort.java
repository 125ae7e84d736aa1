package dev.balboa.internal.ops.sorting;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Sorts;

/** The elements in ascending order along the last axis, with NaN last. Not for uint64. */
public record Sort() implements SimpleOp {
  @Override
  public String name() {
    return "sort";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    ArgSort.checkLength(name(), inputs[0], inputs[0].shape().size(-1));
    return Spec.of(inputs[0]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    int length = (int) spec.shape().size(-1);
    DType type =
        spec.dtype().isFloating()
            ? Types.working(spec.dtype())
            : Types.promote(spec.dtype(), DType.INT32);
    try (Workspace work = new Workspace()) {
      long lines = spec.shape().numElements() / Math.max(length, 1);
      Sorts.sort(
          Types.element(type),
          lines,
          length,
          work.output(result, type),
          work.contiguous(inputs[0], type));
    }
    return result;
  }

  /** Sorting the order gives each element's place in the result. */
  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return upstream.takeAlongAxis(inputs[0].argsort().argsort(), -1);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(call(inputs[0].value()));
  }
}
