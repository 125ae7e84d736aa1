package dev.balboa.internal.ops;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Sorts;
import org.jspecify.annotations.Nullable;

/**
 * For each int64 key of the second input, how many of the first, a sorted vector, lie before it.
 *
 * @param afterEquals whether equal keys count as lying before
 */
public record Search(boolean afterEquals) implements SimpleOp {
  @Override
  public String name() {
    return "searchSorted";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return Spec.of(inputs[1]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    try (Workspace work = new Workspace()) {
      Sorts.search(
          spec.shape().numElements(),
          work.output(result),
          work.contiguous(inputs[1], DType.INT64),
          inputs[0].size(0),
          work.contiguous(inputs[0], DType.INT64),
          afterEquals);
    }
    return result;
  }

  @Override
  public @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return null;
  }

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    Port row = graph.integers(1, -1);
    Port found =
        graph
            .typed(
                afterEquals ? "UpperBound" : "LowerBound",
                graph.reshape(inputs[0], row),
                graph.reshape(inputs[1], row))
            .attr("out_type", DType.INT64)
            .output(DType.INT64);
    return graph.reshape(found, graph.shapeOf(inputs[1]));
  }
}
