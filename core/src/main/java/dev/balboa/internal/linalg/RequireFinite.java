package dev.balboa.internal.linalg;

import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.PassThrough;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;

/**
 * Passes on matrices, or fails if one is not finite. It guards results that cannot be NaN.
 *
 * @param name the user's op
 */
record RequireFinite(String name) implements PassThrough {

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    try (Workspace work = new Workspace()) {
      Stack a = Stack.reading(work, inputs[0], result.dtype());
      a.forEach(
          name, i -> a.get(i).isFinite() ? null : "holds NaN or an infinity, so it has no rank.");
    }
    return inputs[0];
  }

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    return graph.typed("CheckNumerics", inputs).attr("message", name).output(result.dtype());
  }
}
