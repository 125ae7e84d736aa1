package dev.balboa.internal.ops.linalg;

import dev.balboa.internal.cpu.linalg.MatrixStack;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.PassThrough;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;

/**
 * Passes on matrices, or fails if one is not finite. It guards results that cannot be NaN.
 *
 * @param name the user's op
 */
public record RequireFinite(String name) implements PassThrough {

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    try (Workspace work = new Workspace()) {
      MatrixStack a = MatrixStack.reading(work, inputs[0], result.dtype());
      a.forEach(
          name, i -> a.get(i).isFinite() ? null : "holds NaN or an infinity, so it has no rank.");
    }
    return inputs[0];
  }
}
