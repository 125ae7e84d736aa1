package dev.balboa.internal.ops.indexing;

import static dev.balboa.DType.INT64;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;

/**
 * An identity op that checks that int64 labels or ids lie in {@code [0, count)}. Unlike indices,
 * they do not count from the end. It is an op, so that a graph makes the check on every run.
 *
 * @param name the user's op
 * @param noun what a message calls one of the numbers
 */
public record InRange(String name, String noun) implements DiscreteOp {
  /** Checks the type and calls the op. */
  public Tensor apply(Tensor numbers, Size count) {
    if (!Dispatch.usable(name, numbers).dtype().isInteger()) {
      throw new IllegalArgumentException(
          "%s: each %s must be an integer, but they are %s. Cast them to INT64."
              .formatted(name, noun, Spec.of(numbers)));
    }
    return call(numbers.cast(INT64), count.tensor());
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return Spec.of(inputs[0]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    long count = inputs[1].bitsAt(0);
    long length = result.shape().numElements();
    for (long i = 0; i < length; i++) {
      long number = inputs[0].bitsAt(i);
      if (number < 0 || number >= count) {
        throw new IndexOutOfBoundsException(
            "%s: the %s %s is out of range. It must be at least 0 and below %s."
                .formatted(name, noun, number, count));
      }
    }
    return inputs[0];
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor limit = Stacks.sharedSizes(name, inputs[1]);
    return Mapped.rows(call(inputs[0].value(), limit));
  }
}
