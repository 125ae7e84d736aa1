package dev.balboa.internal.transform.control;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.transform.state.VariableCell;
import java.util.List;

/**
 * Marks the active rows of a {@code vmap}, for which a branch or step should run. There is at least
 * one. Inactive rows run it on a copy of an active row's inputs, so that they can neither fail nor
 * produce NaN.
 *
 * @param active a bool for each row
 */
record RowMask(Tensor active) {
  /** Returns inputs in which each inactive row is a copy of the first active one. */
  List<Mapped> filled(List<Mapped> inputs) {
    if (active.shape().size(0) == 0) {
      return inputs;
    }
    Tensor first = active.cast(DType.INT32).argmax();
    return inputs.stream()
        .map(input ->
            input.hasRows()
                ? Mapped.rows(
                    choose(input.value(), VariableCell.plain(input.value()).take(first, 0)))
                : input)
        .toList();
  }

  /** Returns the active rows of a stack, and the others from another. */
  Tensor choose(Tensor stack, Tensor otherwise) {
    Tensor condition = active;
    while (condition.rank() < stack.rank()) {
      condition = condition.expandDims(-1);
    }
    return Balboa.where(condition, stack, otherwise);
  }
}
