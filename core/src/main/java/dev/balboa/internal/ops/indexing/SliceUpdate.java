package dev.balboa.internal.ops.indexing;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Operand;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * A copy of the first input in which the second replaces a slice. Further inputs are those of the
 * slicing op. Applied to zeros, this is the gradient of that op.
 *
 * @param view a {@link Subscript} or a {@link DynamicSlice}
 */
public record SliceUpdate(View view) implements InPlaceOp, Placing.Simple, Partwise {
  /** An op that selects distinct elements of its first input, as a view. */
  public interface View extends PartialRead {
    @Override
    default Tensor addGradient(Tensor sum, Tensor upstream, Tensor[] inputs, boolean mayOverwrite) {
      Tensor[] operands = inputs.clone();
      operands[0] = sum;
      operands[0] = call(operands).add(upstream);
      Tensor[] all = Stream.concat(Stream.of(sum), Arrays.stream(operands)).toArray(Tensor[]::new);
      return new SliceUpdate(this).call(mayOverwrite, all);
    }

    /** Returns the stack that an {@link SliceUpdate} of this view gives, given that op's inputs. */
    Tensor batchUpdate(Size count, Mapped[] inputs);
  }

  @Override
  public String name() {
    return "set";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    view.infer(viewInputs(inputs[0], inputs)).shape().assertIsCompatibleWith(inputs[1].shape());
    return Spec.of(inputs[0]);
  }

  @Override
  public void runInto(Dense result, Dense[] inputs) {
    Dense part = (Dense) view.call(viewInputs(result, inputs));
    try (Workspace work = new Workspace()) {
      Operand target =
          new Operand(
              work.outputFrom(result, result.dtype(), inputs[0]) + part.offset() - result.offset(),
              part.strides());
      Copies.copy(
          result.dtype().byteSize(), part.shape().toArray(), target, work.operand(inputs[1]));
    }
  }

  @Override
  public int valuesInput() {
    return 1;
  }

  @Override
  public boolean canPatch(DType type) {
    return true;
  }

  @Override
  public void patch(Dense[] inputs) {
    copyInto((Dense) view.call(viewInputs(inputs[0], inputs)), inputs[1]);
  }

  @Override
  public Runnable saveForUndo(Dense[] inputs) {
    Dense part = (Dense) view.call(viewInputs(inputs[0], inputs));
    Dense saved = (Dense) Cast.copy(part).keep();
    return () -> copyInto(part, saved);
  }

  /**
   * Overwrites the elements of a native tensor, which nothing else may see, with those of another.
   */
  public static void copyInto(Dense part, Dense values) {
    try (Workspace work = new Workspace()) {
      Copies.copy(
          part.dtype().byteSize(),
          part.shape().toArray(),
          work.operand(part),
          work.operand(values));
    }
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    if (input == 1) {
      return view.call(viewInputs(upstream, inputs));
    }
    Tensor[] cleared = inputs.clone();
    cleared[0] = upstream;
    cleared[1] = Creation.zerosView(inputs[1]);
    return call(cleared);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(view.batchUpdate(count, inputs));
  }

  private static Tensor[] viewInputs(Tensor whole, Tensor[] inputs) {
    Tensor[] operands = Arrays.copyOfRange(inputs, 1, inputs.length, Tensor[].class);
    operands[0] = whole;
    return operands;
  }
}
