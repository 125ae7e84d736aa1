package dev.balboa.internal.ops.linalg;

import static dev.balboa.internal.ops.linalg.Matrices.transposed;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.CholeskyKernel;
import dev.balboa.internal.cpu.linalg.MatrixStack;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.tensor.Spec;
import org.jspecify.annotations.Nullable;

/** The lower Cholesky factor of the symmetric matrix that a lower triangle defines. */
public record CholeskyOp() implements Factorisation {
  @Override
  public String name() {
    return "cholesky";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    return new Spec[] {Spec.of(Matrices.requireSquare(name(), inputs[0]))};
  }

  @Override
  public boolean readsLowerOnly() {
    return true;
  }

  @Override
  public @Nullable String factorise(MatrixView a, MatrixView[] results) {
    long failed = CholeskyKernel.factorise(a);
    if (failed > 0) {
      return "is not positive definite: its leading %s by %s block is singular or indefinite."
          .formatted(failed, failed);
    }
    results[0].copyFrom(a);
    results[0].clearAbove();
    return null;
  }

  @Override
  public MatrixStack.LanesTask inLanes(MatrixStack[] results) {
    return (lanes, first) -> {
      lanes.factoriseSymmetric();
      lanes.write(results[0], first, 0);
    };
  }

  @Override
  public Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    Tensor l = results[0];
    Solver lower = new TriangularSolve("cholesky/gradient", true);
    Tensor inner = Matrices.lowerHalf(transposed(l).matmul(Matrices.orZeros(upstream[0], l)));
    return Matrices.folded(lower.callFromRight(l, lower.forTranspose().call(transposed(l), inner)));
  }
}
