package dev.balboa.internal.linalg;

import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Spec;
import org.jspecify.annotations.Nullable;

/**
 * The solution of {@code a x = b}, where one triangle of {@code a} is read.
 *
 * @param name the user's op
 * @param lower which triangle
 */
record TriangularSolve(String name, boolean lower) implements Solver {
  @Override
  public @Nullable String solve(Block a, Block b, Block x) {
    for (long i = 0; i < a.rows(); i++) {
      if (a.get(i, i) == 0) {
        return "is singular: element " + i + " of its triangle's diagonal is 0.";
      }
    }
    x.copyFrom(b);
    (lower ? Substitution.LOWER : Substitution.UPPER).solve(a, x);
    return null;
  }

  @Override
  public Solver forTranspose() {
    return new TriangularSolve(name, !lower);
  }

  @Override
  public Tensor partRead(Tensor a) {
    return lower ? a.tril() : a.triu();
  }

  @Override
  public Port[] exportAll(GraphWriter graph, Port[] inputs, Spec[] results) {
    Port diagonal = graph.op("MatrixDiagPart", inputs[0]);
    Port isRegular = graph.test("NotEqual", diagonal, graph.like(diagonal, 0));
    Port a = graph.check().all(isRegular, "a matrix is singular", inputs[0]);
    return graph
        .typed("MatrixTriangularSolve", a, inputs[1])
        .attr("lower", lower)
        .outputs(results[0].dtype());
  }
}
