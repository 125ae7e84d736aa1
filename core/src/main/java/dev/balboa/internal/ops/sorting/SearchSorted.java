package dev.balboa.internal.ops.sorting;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Sorts;
import java.util.List;

/**
 * NumPy's {@code searchsorted} for operands of one type: for each element of the second, how many
 * of the first, a sorted vector, lie before it. If both are matrices, each row is searched in the
 * matching row.
 *
 * @param afterEquals whether equal elements count as lying before
 */
public record SearchSorted(boolean afterEquals) implements DiscreteOp {
  @Override
  public String name() {
    return "searchSorted";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(DType.INT64, inputs[1].shape());
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    long lines = inputs[0].rank() == 1 ? 1 : inputs[0].size(0);
    long length = inputs[0].size(-1);
    long each = spec.shape().numElements() / Math.max(lines, 1);
    try (Workspace work = new Workspace()) {
      Sorts.search(
          lines,
          each,
          work.output(result),
          work.contiguous(OrderKey.of(inputs[1]), DType.INT64),
          length,
          work.contiguous(OrderKey.of(inputs[0]), DType.INT64),
          afterEquals);
    }
    return result;
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor keys = inputs[1].stacked(count);
    boolean oneLine = Stacks.rowSpec(inputs[0]).shape().rank() == 1;
    if (oneLine && !inputs[0].hasRows()) {
      return Mapped.rows(call(inputs[0].value(), keys));
    }
    Tensor sorted = inputs[0].stacked(count);
    Tensor found =
        oneLine
            ? call(
                sorted, Reshape.to(keys, List.of(count, Sizes.product(Stacks.rowSizes(inputs[1])))))
            : call(Stacks.join(sorted, 0), Stacks.join(keys, 0));
    return Mapped.rows(Reshape.to(found, keys.shapeTensor()));
  }
}
