package dev.balboa.internal.ops.functions;

import static dev.balboa.DType.FLOAT32;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;

/**
 * Float32 rows that are 1 at each of some int64 labels, which have been checked.
 *
 * @param depth the length of a row
 */
public record OneHot(long depth) implements Composite.Simple {
  @Override
  public String name() {
    return "oneHot";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(FLOAT32, inputs[0].shape().append(depth));
  }

  @Override
  public Tensor expand(Tensor[] inputs) {
    return inputs[0].expandDims(-1).eq(Iota.of(Size.of(depth))).cast(FLOAT32);
  }
}
