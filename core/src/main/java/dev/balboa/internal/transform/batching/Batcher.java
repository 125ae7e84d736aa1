package dev.balboa.internal.transform.batching;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.tensor.Transform;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The interpreter behind {@code vmap}. It turns each call on one row into one call on all rows, by
 * the op's batching rule.
 *
 * <p>The stacks underneath its tensors may belong to an outer transform, which then sees the calls
 * that the rules make: that is how {@code vmap} nests, and is differentiated and traced.
 */
public final class Batcher extends Transform {
  private static final String OP = "vmap";

  /** A tensor that differs from row to row, with the type and shape of one row. */
  @SuppressWarnings("serial") // Only its proxy is ever written.
  private static final class Batched extends Tracer {
    private final Batcher batcher;
    private final Tensor stack;
    private final Shape shape;

    Batched(Batcher batcher, Tensor stack) {
      long[] sizes = stack.shape().toArray();
      this.batcher = batcher;
      this.stack = stack;
      this.shape = Shape.of(Arrays.copyOfRange(sizes, 1, sizes.length));
    }

    @Override
    public DType dtype() {
      return stack.dtype();
    }

    @Override
    public Shape shape() {
      return shape;
    }

    @Override
    public Transform transform() {
      return batcher;
    }

    @Override
    public @Nullable Dense underlying() {
      return null;
    }

    @Override
    public @Nullable Dense stored() {
      return stack instanceof Tracer outer ? outer.stored() : (Dense) stack;
    }
  }

  private final Size count;

  private Batcher(Size count) {
    super(OP);
    this.count = count;
  }

  /**
   * Runs a function once for all rows. A result that depends on no row comes back shared.
   *
   * @param count the number of rows, which every input that has rows must have
   */
  public static List<Mapped> run(
      Size count, List<Mapped> inputs, Function<List<Tensor>, List<Tensor>> function) {
    try (Batcher batcher = new Batcher(count);
        RowVariables _ = RowVariables.open(batcher, count)) {
      List<Tensor> results = function.apply(inputs.stream().map(batcher::wrap).toList());
      return results.stream().map(result -> batcher.unwrap(Dispatch.usable(OP, result))).toList();
    }
  }

  @Override
  protected Tensor[] call(Op op, Tensor[] inputs) {
    // Checking one row first makes a message show the shapes that the user's function sees.
    op.inferAll(inputs);
    Mapped[] operands = new Mapped[inputs.length];
    Arrays.setAll(operands, i -> unwrap(inputs[i]));
    Mapped[] mapped = op.batchAll(count, operands);
    Tensor[] results = new Tensor[mapped.length];
    Arrays.setAll(results, i -> wrap(mapped[i]));
    return results;
  }

  Tensor wrap(Mapped mapped) {
    return mapped.hasRows() ? new Batched(this, mapped.value()) : mapped.value();
  }

  Mapped unwrap(Tensor tensor) {
    return tensor instanceof Batched batched && batched.batcher == this
        ? Mapped.rows(batched.stack)
        : Mapped.shared(tensor);
  }
}
