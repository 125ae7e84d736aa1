package dev.balboa.internal.ops.sorting;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.sorting.SortKernels;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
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
    return SortKernels.search(inputs[0], inputs[1], afterEquals);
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
