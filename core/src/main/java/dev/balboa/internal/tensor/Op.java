package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * A primitive operation, with all of its rules. Most have one result: see {@link SimpleOp}.
 *
 * <p>An op's settings are its fields. Sizes and positions that a graph may know only when it runs
 * are int64 inputs. Operands arrive already promoted.
 */
public interface Op {
  /** Returns the name that users know the op by, for messages and exported nodes. */
  String name();

  /**
   * Checks the inputs and returns the results' types and shapes. Eager calls and traces share this
   * rule, so it must allow for unknown sizes. It runs before every kernel.
   */
  Spec[] inferAll(Tensor[] inputs);

  /** Computes the results. It must not call tensor methods on anything that a transform follows. */
  Dense[] runAll(Dense[] inputs, Spec[] results);

  /**
   * Returns the gradient for each wanted input, or null where none flows. It is written in ordinary
   * tensor calls, so that it can itself be differentiated, traced and exported.
   *
   * @param upstream the gradient of each result, or null where none arrived
   */
  @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted);

  /**
   * Computes the results for every row of a {@code vmap} at once. Some input has rows, and {@link
   * #inferAll} has accepted one row. It is written in ordinary tensor calls, so that outer
   * transforms see it.
   *
   * @param count the number of rows, which may be known only at run time
   */
  Mapped[] batchAll(Size count, Mapped[] inputs);

  /** Computes the results from inputs of which some are complex, in calls on their parts. */
  default Tensor[] onComplex(Tensor[] inputs) {
    throw ComplexTensor.refusal(name(), inputs);
  }

  /**
   * Returns the op that a tape calls in place of this one, on the same inputs. After this one's
   * results it may have further ones, for its gradient to read.
   */
  default Op forGradient() {
    return this;
  }
}
