package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A function that is made of other ops, and yet stays one node in a traced graph, so that an export
 * can write the format's own op for it. Everywhere else {@link Dispatch} makes the calls inside it,
 * so it needs no kernel and no rule for gradients or batching. A {@link Shortcut} has more.
 */
public interface Composite extends Op {
  /** A composite with one result. */
  interface Simple extends Composite {
    /** See {@link Op#inferAll}. */
    Spec infer(Tensor[] inputs);

    /** See {@link Composite#expandAll}. */
    Tensor expand(Tensor[] inputs);

    /** Calls the op. */
    default Tensor call(Tensor... inputs) {
      return Dispatch.callAll(this, inputs)[0];
    }

    @Override
    default Spec[] inferAll(Tensor[] inputs) {
      return new Spec[] {infer(inputs)};
    }

    @Override
    default Tensor[] expandAll(Tensor[] inputs) {
      return new Tensor[] {expand(inputs)};
    }
  }

  /** Computes the results in ordinary tensor calls. */
  Tensor[] expandAll(Tensor[] inputs);

  @Override
  default Dense[] runAll(Dense[] inputs, Spec[] results) {
    return Arrays.copyOf(expandAll(inputs), results.length, Dense[].class);
  }

  @Override
  default @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    throw new AssertionError("A tape sees only the calls inside " + name() + ".");
  }

  @Override
  default Mapped[] batchAll(Size count, Mapped[] inputs) {
    throw new AssertionError("A vmap sees only the calls inside " + name() + ".");
  }
}
