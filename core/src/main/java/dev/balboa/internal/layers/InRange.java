package dev.balboa.internal.layers;

import static dev.balboa.DType.INT64;

import dev.balboa.Tensor;
import dev.balboa.internal.batching.Stacks;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;

/**
 * Int64 numbers, checked to lie from 0 up to, but without, a count. Unlike indices, labels and ids
 * do not count from the end. It is an op so that a graph makes the check at each run.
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

  /** TensorFlow's gather fails on the CPU at a position out of range. */
  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    return graph.gather(graph.range(inputs[1]), inputs[0], 0);
  }
}
