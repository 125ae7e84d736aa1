package dev.balboa.internal.ops.indexing;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Spec;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An op whose result is its first input with some elements changed. A compiled plan that owns that
 * input updates it in place.
 */
public interface InPlaceOp extends SimpleOp {
  /** About the heap that {@link #saveForUndo} takes beside the elements. */
  int UNDO_OVERHEAD_BYTES = 256;

  /** Returns the position of the input that holds the new elements. */
  int valuesInput();

  /** Returns whether {@link #patch} gives the op's own result for a type. */
  boolean canPatch(DType type);

  /**
   * Writes into the first input, which is {@linkplain Dense#isWritable writable}. If it throws, it
   * has written nothing.
   */
  void patch(Dense[] inputs);

  /** Calls the op, in place if that is allowed and the operands are plain values. */
  default Tensor call(boolean mayOverwrite, Tensor... inputs) {
    if (mayOverwrite
        && Arrays.stream(inputs).allMatch(Dense.class::isInstance)
        && ((Dense) inputs[0]).isWritable()
        && canPatch(inputs[0].dtype())) {
      Spec _ = infer(inputs);
      patch(Arrays.copyOf(inputs, inputs.length, Dense[].class));
      return ((Dense) inputs[0]).sameView();
    }
    return call(inputs);
  }

  /** Reads the values' gradient first, so that a plan can then patch the upstream one in place. */
  @Override
  default @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    @Nullable Tensor[] gradients = new Tensor[inputs.length];
    for (int i : new int[] {valuesInput(), 0}) {
      if (wanted[i]) {
        gradients[i] = gradient(i, Objects.requireNonNull(upstream[0]), inputs, results[0]);
      }
    }
    return gradients;
  }

  /** Copies what {@link #patch} would change, and returns the code that puts it back. */
  Runnable saveForUndo(Dense[] inputs);
}
