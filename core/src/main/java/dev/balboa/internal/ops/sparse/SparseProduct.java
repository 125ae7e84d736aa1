package dev.balboa.internal.ops.sparse;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zerosLike;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.sparse.SparsePattern;
import dev.balboa.internal.cpu.sparse.SparseProductKernel;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.ops.linalg.Matrices;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;

/**
 * A sparse matrix times a dense one. Its inputs are the entries' values and the dense matrix, in
 * one type.
 *
 * @param pattern where the entries lie
 */
public record SparseProduct(SparsePattern pattern) implements SimpleOp {
  /** Returns the values of a pattern's entries in the order of its transpose's. */
  public static Tensor transposedValues(SparsePattern pattern, Tensor values) {
    return zerosLike(values).at(pattern.transposed().slots()).set(values);
  }

  /**
   * Returns, for each entry, the inner product of one matrix's row of that number with another's
   * row of its column's number.
   */
  static Tensor atEntries(SparsePattern pattern, Tensor byRow, Tensor byColumn) {
    return ChainRule.times(
            byRow.take(tensor(pattern.rowOfEach()), 0),
            byColumn.take(tensor(pattern.columnOfEach()), 0))
        .sum(-1);
  }

  /**
   * Batches an op of this kind whose values all rows share: their dense matrices go side by side.
   */
  static Mapped sideBySide(SimpleOp op, Size count, Mapped[] inputs) {
    Tensor result = op.call(inputs[0].value(), Stacks.join(inputs[1].value(), 1));
    return Mapped.rows(Stacks.split(result, 1, count, Size.of(inputs[1].value(), 2)));
  }

  /** Returns the product in ordinary calls. */
  public Tensor byGathering(Tensor values, Tensor x) {
    return x.take(tensor(pattern.columnOfEach()), 0)
        .mul(values.expandDims(1))
        .segmentSum(tensor(pattern.rowOfEach()), pattern.rows());
  }

  @Override
  public String name() {
    return "sparseMatmul";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    if (Matrices.differ(inputs[1].shape().size(0), pattern.columns())) {
      throw new InvalidShapeException(
          "matmul: cannot multiply %s by %s.".formatted(pattern, Spec.of(inputs[1])));
    }
    return new Spec(inputs[1].dtype(), Shape.of(pattern.rows(), inputs[1].shape().size(1)));
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    return SparseProductKernel.run(pattern, inputs[0], inputs[1]);
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return input == 0
        ? atEntries(pattern, upstream, inputs[1])
        : new SparseProduct(pattern.transposed().pattern())
            .call(transposedValues(pattern, inputs[0]), upstream);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return inputs[0].hasRows()
        ? Stacks.composed(inputs, row -> byGathering(row.get(0), row.get(1)))
        : sideBySide(this, count, inputs);
  }
}
