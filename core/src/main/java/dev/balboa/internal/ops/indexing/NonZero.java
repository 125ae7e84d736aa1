package dev.balboa.internal.ops.indexing;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Memory;

/**
 * The positions of the true elements of a bool vector. Only a run can tell how many there are.
 *
 * @param name the user's op
 */
public record NonZero(String name) implements DiscreteOp {
  /** Returns the row-major positions of a tensor's elements that are true or not zero. */
  public static Tensor of(String op, Tensor x) {
    return new NonZero(op).call(x.cast(DType.BOOL).flatten());
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(DType.INT64, Shape.unknown(1));
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    long count = ((Dense) inputs[0].sum()).bitsAt(0);
    Dense result = Dense.allocate(DType.INT64, Shape.vector(count));
    try (Workspace work = new Workspace()) {
      long flags = work.contiguous(inputs[0], DType.BOOL);
      long output = work.output(result);
      // Writing every position, and moving on only past a true one, has no branch to mispredict.
      for (long position = 0, found = 0; found < count; position++) {
        Memory.setLong(output + found * Long.BYTES, position);
        found += Memory.getByte(flags + position);
      }
    }
    return result;
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    throw Stacks.ragged(name);
  }
}
