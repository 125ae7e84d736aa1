package dev.balboa.internal.ops.linalg;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.LuKernel;
import dev.balboa.internal.cpu.linalg.MatrixStack;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The determinant, or its sign and the logarithm of its magnitude.
 *
 * @param logarithm which of the two
 */
public record Determinant(boolean logarithm) implements Factorisation {
  @Override
  public String name() {
    return logarithm ? "slogdet" : "det";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Spec scalars = Matrices.each(Matrices.requireSquare(name(), inputs[0]));
    return logarithm ? new Spec[] {scalars, scalars} : new Spec[] {scalars};
  }

  @Override
  public @Nullable String factorise(MatrixView a, MatrixView[] results) {
    try (Workspace work = new Workspace()) {
      LuKernel.Scaled det = new LuKernel(work, a.copy(work)).determinant();
      if (logarithm) {
        results[0].set(0, 0, Math.signum(det.fraction()));
        results[1].set(0, 0, det.logOfMagnitude());
      } else {
        results[0].set(0, 0, det.value());
      }
    }
    return null;
  }

  @Override
  public MatrixStack.LanesTask inLanes(MatrixStack[] results) {
    return (lanes, first) -> {
      lanes.eliminate();
      lanes.writeDeterminants(results[0], first);
      for (long i = first; logarithm && i < first + lanes.count(); i++) {
        double det = results[0].get(i).get(0, 0);
        results[0].get(i).set(0, 0, Math.signum(det));
        results[1].get(i).set(0, 0, Math.log(Math.abs(det)));
      }
    };
  }

  @Override
  public @Nullable Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    Tensor weight = upstream[logarithm ? 1 : 0];
    if (weight == null) {
      return null;
    }
    Tensor weights = weight.expandDims(-1).expandDims(-1);
    if (!logarithm) {
      return ChainRule.times(weights, new Cofactors().call(a)[0]);
    }
    Solver solver = new GradientSolve(new Solve("slogdet/gradient"));
    return solver.call(
        Matrices.transposed(a), ChainRule.product(weights, Matrices.identityLike(a)));
  }
}
