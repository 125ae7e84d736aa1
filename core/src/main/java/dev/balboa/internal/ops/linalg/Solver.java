package dev.balboa.internal.ops.linalg;

import static dev.balboa.internal.ops.linalg.Matrices.transposed;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.MatrixStack;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An op that solves {@code a x = b}, for operands with the same batch axes. */
public interface Solver extends Placing {
  /** Writes the solution of one system, or returns what is wrong with its matrix. */
  @Nullable String solve(MatrixView a, MatrixView b, MatrixView x);

  /** Returns the op that takes the transposed matrix. */
  Solver forTranspose();

  /** Returns matrices with zeros wherever this op does not look. */
  Tensor partRead(Tensor a);

  default Tensor call(Tensor a, Tensor b) {
    return Dispatch.callAll(this, a, b)[0];
  }

  /** Solves {@code x a = b}. */
  default Tensor callFromRight(Tensor a, Tensor b) {
    return transposed(forTranspose().call(transposed(a), transposed(b)));
  }

  @Override
  default Spec[] inferAll(Tensor[] inputs) {
    return new Spec[] {LinearSystems.infer(name(), inputs[0], inputs[1])};
  }

  @Override
  default void runInto(Dense[] results, Dense[] inputs) {
    Dense result = results[0];
    try (Workspace work = new Workspace()) {
      MatrixStack a = MatrixStack.reading(work, inputs[0], result.dtype());
      MatrixStack b = MatrixStack.reading(work, inputs[1], result.dtype());
      MatrixStack x = MatrixStack.writing(work, result, result.dtype(), result.rank() - 2);
      solveAll(a, b, x);
    }
  }

  /** Writes the solutions of all systems. */
  default void solveAll(MatrixStack a, MatrixStack b, MatrixStack x) {
    a.forEach(name(), i -> solve(a.get(i), b.get(i), x.get(i)));
  }

  @Override
  default @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    Solver solver = this instanceof GradientSolve ? this : new GradientSolve(this);
    Tensor forB =
        solver.forTranspose().call(transposed(inputs[0]), Objects.requireNonNull(upstream[0]));
    @Nullable Tensor[] gradients = new Tensor[2];
    gradients[0] =
        wanted[0] ? partRead(Matmul.GRADIENT_TIMES.call(forB.neg(), transposed(results[0]))) : null;
    gradients[1] = forB;
    return gradients;
  }

  @Override
  default Mapped[] batchAll(Size count, Mapped[] inputs) {
    Tensor a = inputs[0].value();
    Tensor b = inputs[1].stacked(count);
    if (inputs[0].hasRows()) {
      return new Mapped[] {Mapped.rows(call(a, b))};
    }
    // If the rows of a vmap share the matrix, they become more right-hand sides, so that it is
    // factorised once.
    int columns = a.rank() - 1;
    Tensor joined = call(a, Stacks.join(b, columns));
    return new Mapped[] {Mapped.rows(Stacks.split(joined, columns, count, Matrices.columns(b)))};
  }
}
