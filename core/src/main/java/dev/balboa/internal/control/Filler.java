package dev.balboa.internal.control;

import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.ops.Broadcast;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.PassThrough;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.trace.Body;
import dev.balboa.internal.trace.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Its input, marked as a value that nothing will choose. A branch that holds one only stands in for
 * the other, and its sizes of 1 stand for any size.
 */
public record Filler() implements PassThrough {
  /** Returns zeros that broadcast to a stack of some rows. */
  static Tensor stack(Size count, Spec row) {
    List<Size> sizes = new ArrayList<>(List.of(count));
    LongStream.of(row.shape().toArray()).forEach(size -> sizes.add(Size.of(size < 0 ? 1 : size)));
    Tensor zero = new Filler().call(Predicates.recorded(Scalars.ofBits(row.dtype(), 0)));
    return Broadcast.to(zero, Sizes.vector(sizes));
  }

  static boolean isIn(Body branch) {
    return branch.nodes().stream()
        .anyMatch(node -> node instanceof Node.Call call && call.op() instanceof Filler);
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

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    return inputs[0];
  }
}
