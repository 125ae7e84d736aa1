package dev.balboa.internal.ops.sparse;

import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.tensor;

import dev.balboa.InvalidShapeException;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.sparse.SparseLu;
import dev.balboa.internal.cpu.sparse.SparsePattern;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.linalg.Matrices;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.kernels.machine.Workers;
import java.util.Arrays;

/**
 * Solves a sparse system directly. Its inputs are the entries' values and a matrix of right sides.
 *
 * @param pattern where the entries lie
 * @param transposed whether it is the transpose's system, which the same factors solve
 */
public record SparseSolve(SparsePattern pattern, boolean transposed) implements SimpleOp {
  @Override
  public String name() {
    return "spsolve";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    if (pattern.rows() != pattern.columns()
        || Matrices.differ(inputs[1].shape().size(0), pattern.rows())) {
      throw new InvalidShapeException(
          "spsolve: needs a square matrix, and as many rows on the right, not %s and %s."
              .formatted(pattern, Spec.of(inputs[1])));
    }
    return Spec.of(inputs[1]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    if (spec.shape().numElements() == 0) {
      return Dense.allocate(spec);
    }
    SparseLu lu = SparseLu.of(name(), pattern, inputs[0]);
    double[][] columns = inputs[1].transpose().toArray(double[][].class);
    Workers.split(
        columns.length,
        10.0 * pattern.count(),
        (start, end) ->
            Arrays.stream(columns, (int) start, (int) end)
                .forEach(transposed ? lu::solveTransposed : lu::solve));
    return (Dense) tensor(columns).transpose().cast(spec.dtype()).copy();
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    Tensor adjoint = new SparseSolve(pattern, !transposed).call(inputs[0], upstream);
    if (input == 1) {
      return adjoint;
    }
    return (transposed
            ? SparseProduct.atEntries(pattern, result, adjoint)
            : SparseProduct.atEntries(pattern, adjoint, result))
        .neg();
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    if (!inputs[0].hasRows()) {
      return SparseProduct.sideBySide(this, count, inputs);
    }
    Scanned<Boolean, Tensor> rows =
        scan(
            (Boolean unused, Tensor[] row) -> new Scanned<>(unused, call(row)),
            true,
            Stacks.all(count, inputs));
    return Mapped.rows(rows.output());
  }
}
