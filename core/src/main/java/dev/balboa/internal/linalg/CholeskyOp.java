package dev.balboa.internal.linalg;

import static dev.balboa.internal.linalg.Matrices.transposed;

import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Spec;
import org.jspecify.annotations.Nullable;

/** The lower Cholesky factor of the symmetric matrix that a lower triangle defines. */
record CholeskyOp() implements Factorisation {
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
  public @Nullable String factorise(Block a, Block[] results) {
    long failed = SquareRoot.factorise(a);
    if (failed > 0) {
      return "is not positive definite: its leading %s by %s block is singular or indefinite."
          .formatted(failed, failed);
    }
    results[0].copyFrom(a);
    results[0].clearAbove();
    return null;
  }

  @Override
  public Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    Tensor l = results[0];
    Solver lower = new TriangularSolve("cholesky/gradient", true);
    Tensor inner = Matrices.lowerHalf(transposed(l).matmul(Matrices.orZeros(upstream[0], l)));
    return Matrices.folded(lower.callFromRight(l, lower.forTranspose().call(transposed(l), inner)));
  }

  @Override
  public Port[] exportAll(GraphWriter graph, Port[] inputs, Spec[] results) {
    FiniteGuard guard = FiniteGuard.ofLower(graph, inputs[0]);
    // TensorFlow gives NaN for a matrix that it cannot factorise.
    Port factor = graph.op("Cholesky", guard.input());
    Port checked =
        graph
            .check()
            .all(graph.test("IsFinite", factor), "a matrix is not positive definite", factor);
    return new Port[] {guard.result(checked, 2)};
  }
}
