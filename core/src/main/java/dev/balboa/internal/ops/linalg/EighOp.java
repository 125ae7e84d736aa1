package dev.balboa.internal.ops.linalg;

import static dev.balboa.internal.ops.linalg.Matrices.transposed;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.EighKernel;
import dev.balboa.internal.cpu.linalg.LaneRotations;
import dev.balboa.internal.cpu.linalg.MatrixStack;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.tensor.Spec;
import org.jspecify.annotations.Nullable;

/**
 * The eigenvalues, and optionally the eigenvectors, of the symmetric matrix that a lower triangle
 * defines. The vectors' signs are not normalised.
 *
 * @param vectors whether the eigenvectors are computed
 */
public record EighOp(boolean vectors) implements Factorisation {
  @Override
  public String name() {
    return vectors ? "eigh" : "eigvalsh";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Tensor a = Matrices.requireSquare(name(), inputs[0]);
    Spec values = Matrices.each(a, Matrices.checkedSize(name(), a));
    return vectors ? new Spec[] {values, Spec.of(a)} : new Spec[] {values};
  }

  @Override
  public boolean readsLowerOnly() {
    return true;
  }

  @Override
  public DType kernelType(DType type) {
    return DType.FLOAT64;
  }

  @Override
  public @Nullable String factorise(MatrixView a, MatrixView[] results) {
    boolean found = a.rows() == 0 || EighKernel.eigh(a, results[0], vectors ? results[1] : null);
    return found ? null : "has eigenvalues that did not converge.";
  }

  @Override
  public MatrixStack.@Nullable LanesTask inLanes(MatrixStack[] results) {
    if (results[0].columns() > LaneRotations.LARGEST_SYMMETRIC) {
      return null;
    }
    return (lanes, first) ->
        new LaneRotations(lanes).eigh(results[0], vectors ? results[1] : null, first);
  }

  @Override
  public boolean rotatesInLanes() {
    return true;
  }

  @Override
  public Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    Tensor[] all = vectors ? results : new EighOp(true).call(a);
    Tensor v = all[1];
    Tensor weighted = v.mul(Matrices.orZeros(upstream[0], all[0]).expandDims(-2));
    if (vectors && upstream[1] != null) {
      weighted =
          weighted.add(v.matmul(Matrices.overGaps(transposed(v).matmul(upstream[1]), all[0])));
    }
    return Matrices.folded(weighted.matmul(transposed(v)));
  }
}
