package dev.balboa.internal.ops.sorting;

import static dev.balboa.DType.INT64;

import dev.balboa.Order;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;

/**
 * The largest few elements along the last axis, in descending order, and their positions.
 *
 * @param k how many
 */
public record TopKOp(long k) implements Composite {
  @Override
  public String name() {
    return "topK";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Tensor x = inputs[0];
    Shape shape = x.shape().slice(0, x.rank() - 1).append(k);
    return new Spec[] {new Spec(x.dtype(), shape), new Spec(INT64, shape)};
  }

  @Override
  public Tensor[] expandAll(Tensor[] inputs) {
    Tensor x = inputs[0];
    Tensor order = new ArgSort(Order.DESCENDING).call(x);
    Tensor positions = DynamicSlice.along(order, x.rank() - 1, Size.of(0), Size.of(k)).copy();
    return new Tensor[] {x.takeAlongAxis(positions, -1), positions};
  }
}
