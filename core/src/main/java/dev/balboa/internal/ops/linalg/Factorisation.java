package dev.balboa.internal.ops.linalg;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.LaneRotations;
import dev.balboa.internal.cpu.linalg.MatrixStack;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Workspace;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An op of one stack of matrices. All float results for a matrix that is not finite are NaN. */
interface Factorisation extends Placing {
  /**
   * Writes the results for one finite matrix, or returns what is wrong with it.
   *
   * @param results each a matrix, a row for a vector, or one element for a scalar
   */
  @Nullable String factorise(MatrixView a, MatrixView[] results);

  /** See {@link Op#gradients}. */
  @Nullable Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results);

  /**
   * Returns whether the upper triangle is ignored. The kernel then gets a copy with zeros there.
   */
  default boolean readsLowerOnly() {
    return false;
  }

  /**
   * Returns whether that copy is to be the first result, which the kernel then works on in place.
   */
  default boolean worksInResult() {
    return false;
  }

  /** Returns the type that the kernel computes in. */
  default DType kernelType(DType type) {
    return type;
  }

  /** Returns how many small matrices are factorised at once, if they can be. */
  default MatrixStack.@Nullable LanesTask inLanes(MatrixStack[] results) {
    return null;
  }

  /** Returns whether that is by {@link LaneRotations}, which need more room. */
  default boolean rotatesInLanes() {
    return false;
  }

  default Tensor[] call(Tensor a) {
    return Dispatch.callAll(this, a);
  }

  @Override
  default void runInto(Dense[] results, Dense[] inputs) {
    DType type = kernelType(inputs[0].dtype());
    int batchRank = inputs[0].rank() - 2;
    try (Workspace work = new Workspace()) {
      MatrixStack a = MatrixStack.reading(work, inputs[0], type);
      MatrixStack[] targets = new MatrixStack[results.length];
      Arrays.setAll(targets, i -> MatrixStack.writing(work, results[i], type, batchRank));
      MatrixStack.Task alone = position -> runOne(a.get(position), targets, position);
      MatrixStack.LanesTask inLanes = inLanes(targets);
      if (inLanes == null) {
        a.forEach(name(), alone);
      } else {
        a.forEach(name(), rotatesInLanes() ? a.rows() : 0, inLanes, alone);
      }
    }
  }

  private @Nullable String runOne(MatrixView given, MatrixStack[] targets, long position) {
    MatrixView[] results = new MatrixView[targets.length];
    Arrays.setAll(results, i -> targets[i].get(position));
    try (Workspace work = new Workspace()) {
      MatrixView a = readsLowerOnly() ? lowerTriangle(work, given, results) : given;
      if (a.isFinite()) {
        return factorise(a, results);
      }
    }
    for (MatrixView result : results) {
      result.fill(Double.NaN);
    }
    return null;
  }

  private MatrixView lowerTriangle(Workspace work, MatrixView given, MatrixView[] results) {
    MatrixView copy =
        worksInResult() ? results[0] : given.temporary(work, given.rows(), given.columns());
    copy.copyFrom(given);
    copy.clearAbove();
    return copy;
  }

  @Override
  default @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    Tensor gradient = gradient(upstream, inputs[0], results);
    @Nullable Tensor[] gradients = new Tensor[1];
    gradients[0] = gradient == null ? null : Matrices.ifUsed(gradient, upstream);
    return gradients;
  }

  @Override
  default Mapped[] batchAll(Size count, Mapped[] inputs) {
    return Stacks.rows(call(inputs[0].value()));
  }
}
