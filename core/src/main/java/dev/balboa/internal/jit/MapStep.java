package dev.balboa.internal.jit;

import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.Operand;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs an element-wise kernel. It writes its result over an input that nothing else needs, if there
 * is one.
 *
 * @param describe its name in a listing
 * @param kernel the kernel
 * @param spec the result's type and shape
 */
record MapStep(String describe, Elementwise kernel, Spec spec) implements Step {
  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    Dense result = target(inputs, buffers);
    Pointwise.map(kernel, result, inputs);
    Buffers.release(inputs);
    return new Dense[] {result};
  }

  @Override
  public @Nullable RowWise byRows(Task task, long rows) {
    return RowWise.has(spec.shape(), rows)
        ? RowWise.broadcasting(
            (inputs, place, _) -> Pointwise.map(kernel, place, inputs),
            task,
            spec.shape().rank(),
            false)
        : null;
  }

  @Override
  public Runnable bind(Frame frame, Dense[] inputs, Dense[] results, Runnable general) {
    Dense result = results[0];
    Stream<Dense> operands = Stream.concat(Stream.of(result), Stream.of(inputs));
    return kernel.bind(
        spec.shape().toArray(),
        operands.map(x -> Frame.operand(x, result.rank())).toArray(Operand[]::new));
  }

  private Dense target(Dense[] inputs, Buffers buffers) {
    for (Dense input : inputs) {
      if (input.isContiguous()
          && input.dtype() == spec.dtype()
          && input.shape().equals(spec.shape())
          && buffers.mayOverwrite(input)) {
        Buffers.retain(input);
        return input.sameView();
      }
    }
    return Buffers.allocate(spec);
  }

  @Override
  public boolean canFail() {
    return !kernel.isVectorised(); // Only a Java function that a formula calls can throw.
  }
}
