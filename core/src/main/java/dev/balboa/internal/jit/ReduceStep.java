package dev.balboa.internal.jit;

import dev.balboa.Shape;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.AxisKernel;
import dev.balboa.kernels.Operand;

/**
 * Reduces the terms of an element-wise formula, without storing them.
 *
 * @param describe its name in a listing
 * @param op the reduction
 * @param kernel the kernel that computes and combines the terms
 * @param terms the shape to which the inputs broadcast
 * @param spec the result's type and shape
 */
record ReduceStep(String describe, Reduce op, AxisKernel kernel, Shape terms, Spec spec)
    implements Step {
  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    Dense result = Buffers.allocate(spec);
    try (Workspace work = new Workspace()) {
      Operand[] operands = new Operand[inputs.length];
      for (int i = 0; i < operands.length; i++) {
        operands[i] = operand(inputs[i], inputs.length == 1, work);
      }
      kernel.run(
          terms.toArray(), op.axes(), work.output(result, Types.working(spec.dtype())), operands);
    }
    Buffers.release(inputs);
    return new Dense[] {result};
  }

  /**
   * Inputs with different memory orders cannot use the vector loop, so they are copied into one
   * order.
   */
  private Operand operand(Dense input, boolean isAlone, Workspace work) {
    long[] strides = input.broadcastStrides(terms.rank());
    if (isAlone || input.isContiguous() || strides.length == 0) {
      return new Operand(work.address(input), strides);
    }
    long last = strides[strides.length - 1];
    return last == 0 || last == input.dtype().byteSize()
        ? new Operand(work.address(input), strides)
        : new Operand(
            work.contiguous(input, input.dtype()),
            input.withShape(input.shape()).broadcastStrides(terms.rank()));
  }

  @Override
  public boolean canFail() {
    return false;
  }
}
