package dev.balboa.internal.transform.control;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.PassThrough;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * An identity op that marks a dummy output of a {@code cond} branch. Such a branch exists only so
 * that both have the same structure. Its outputs are never used, and their sizes of 1 stand for any
 * size.
 */
public record DummyOutput() implements PassThrough {
  /** Returns zeros that broadcast to a stack of some rows. */
  static Tensor stack(Size count, Spec row) {
    List<Size> sizes = new ArrayList<>(List.of(count));
    LongStream.of(row.shape().toArray()).forEach(size -> sizes.add(Size.of(size < 0 ? 1 : size)));
    Tensor zero = new DummyOutput().call(Predicates.recorded(Scalars.ofBits(row.dtype(), 0)));
    return Broadcast.to(zero, Sizes.vector(sizes));
  }

  static boolean isIn(Body branch) {
    return branch.nodes().stream()
        .anyMatch(node -> node instanceof Node.Call call && call.op() instanceof DummyOutput);
  }

  @Override
  public String name() {
    return "filler";
  }

  @Override
  public @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return null;
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return inputs[0];
  }
}
