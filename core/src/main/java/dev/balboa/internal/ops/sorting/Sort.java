package dev.balboa.internal.ops.sorting;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.sorting.SortKernels;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;

/** The elements in ascending order along the last axis, with NaN last. */
public record Sort() implements Placing.Simple {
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
  public void runInto(Dense result, Dense[] inputs) {
    SortKernels.sort(result, inputs[0]);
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
