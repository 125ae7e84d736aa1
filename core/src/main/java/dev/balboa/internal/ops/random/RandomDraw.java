package dev.balboa.internal.ops.random;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.random.Distribution;
import dev.balboa.internal.cpu.random.RandomKernel;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.List;

/**
 * Random numbers, as TensorFlow's stateless ops make them. The inputs are two int64 vectors: the
 * key with the number of the draw, and the sizes. A third entry after the key and the number is the
 * position of the first block, which is otherwise 0.
 *
 * @param kind the distribution
 * @param type float32 or float64, or int32 or int64 for plain bits
 */
public record RandomDraw(Distribution kind, DType type) implements DiscreteOp {

  /** Returns a generator's state after one draw. */
  public static Tensor after(Tensor state) {
    return state.add(Sizes.vector(0, 1));
  }

  /** Draws the states of new generators, in some leading sizes. */
  public static Tensor states(Tensor state, List<Size> leading) {
    List<Size> sizes = new ArrayList<>(leading);
    sizes.add(Size.of(2));
    return new RandomDraw(Distribution.BITS, DType.INT64).call(state, Sizes.vector(sizes));
  }

  @Override
  public String name() {
    return "random";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(type, Sizes.shape(name(), inputs[1]));
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    return new RandomKernel(kind, type).run(inputs[0], spec);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    if (inputs[1].hasRows()) {
      throw new IllegalArgumentException("vmap: every row must draw the same sizes.");
    }
    Tensor sizes = inputs[1].value();
    Scanned<Boolean, Tensor> rows =
        Balboa.scan(
            (Boolean unused, Tensor state) -> new Scanned<>(unused, call(state, sizes)),
            true,
            inputs[0].value());
    return Mapped.rows(rows.output());
  }
}
