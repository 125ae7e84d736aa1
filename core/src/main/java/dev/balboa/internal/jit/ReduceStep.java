package dev.balboa.internal.jit;

import dev.balboa.Shape;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.AxisKernel;
import dev.balboa.kernels.Operand;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
  /** Each block of rows leaves a sum of its own, so those must be small beside a block. */
  private static final int LARGEST_PARTIAL_SUM = 4096;

  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    Dense result = reduce(inputs, Buffers.allocate(spec), terms);
    Buffers.release(inputs);
    return new Dense[] {result};
  }

  private Dense reduce(Dense[] inputs, Dense result, Shape sizes) {
    try (Workspace work = new Workspace()) {
      Operand[] operands = new Operand[inputs.length];
      for (int i = 0; i < operands.length; i++) {
        operands[i] = operand(inputs[i], inputs.length == 1, work);
      }
      kernel.run(
          sizes.toArray(), op.axes(), work.output(result, Types.working(spec.dtype())), operands);
    }
    return result;
  }

  @Override
  public @Nullable RowWise byRows(Task task, long rows) {
    if (!RowWise.has(terms, rows)) {
      return null;
    }
    boolean isSum = op.axes()[0];
    boolean addsUp =
        op.reducer() == Reducer.SUM
            && Types.working(spec.dtype()) == spec.dtype()
            && spec.shape().numElements() <= LARGEST_PARTIAL_SUM;
    return isSum && !addsUp
        ? null
        : RowWise.broadcasting(
            (inputs, place, count) -> reduce(inputs, place, RowWise.withRows(terms, count)),
            task,
            terms.rank(),
            isSum);
  }

  /** Returns the step of a reduction that nothing was fused into. */
  static ReduceStep of(Reduce op, Spec input, Spec spec) {
    AxisKernel kernel = op.reducer().kernels().kernel(input.dtype(), Types.working(op.type()));
    return new ReduceStep(op.name(), op, kernel, input.shape(), spec);
  }

  @Override
  public Runnable bind(Frame frame, Dense[] inputs, Dense[] results, Runnable general) {
    long[] sizes = terms.toArray();
    long output = Frame.addressOf(results[0]);
    Operand[] operands =
        Stream.of(inputs).map(x -> Frame.operand(x, sizes.length)).toArray(Operand[]::new);
    return Types.working(spec.dtype()) == spec.dtype()
        ? kernel.bind(sizes, op.axes(), output, operands)
        : general;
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
