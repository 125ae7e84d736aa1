package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An op with one result. */
public interface SimpleOp extends Op {
  /** See {@link Op#inferAll}. */
  Spec infer(Tensor[] inputs);

  /** See {@link Op#runAll}. */
  Dense run(Dense[] inputs, Spec result);

  /** Returns the gradient for one float input, or null if none flows; see {@link Op#gradients}. */
  @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result);

  /** See {@link Op#batchAll}. */
  Mapped batch(Size count, Mapped[] inputs);

  /**
   * Returns whether an input's elements are only moved into the result, never looked at. That lets
   * a trace follow the known entries of a shape tensor through the op.
   */
  default boolean onlyMoves(int input) {
    return false;
  }

  /** Calls the op. */
  default Tensor call(Tensor... inputs) {
    return Dispatch.call(this, inputs);
  }

  @Override
  default Spec[] inferAll(Tensor[] inputs) {
    return new Spec[] {infer(inputs)};
  }

  @Override
  default Dense[] runAll(Dense[] inputs, Spec[] results) {
    return new Dense[] {run(inputs, results[0])};
  }

  @Override
  default @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    @Nullable Tensor[] gradients = new Tensor[inputs.length];
    for (int i = 0; i < inputs.length; i++) {
      if (wanted[i]) {
        gradients[i] = gradient(i, Objects.requireNonNull(upstream[0]), inputs, results[0]);
      }
    }
    return gradients;
  }

  @Override
  default Mapped[] batchAll(Size count, Mapped[] inputs) {
    return new Mapped[] {batch(count, inputs)};
  }
}
