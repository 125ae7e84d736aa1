package dev.balboa.internal.ops;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Operand;
import java.util.Arrays;

/**
 * A copy of a tensor in which the rows that a vector of indices picks are combined, in order, with
 * the rows of another. Its inputs are the tensor, the indices and the rows.
 */
public enum Scatter implements SimpleOp {
  /** Adds the rows. */
  ADD;

  @Override
  public Spec infer(Tensor[] inputs) {
    Shape shape = inputs[0].shape();
    Shape rows = inputs[1].shape().concatenateWith(shape.slice(1, shape.rank()));
    if (!rows.isCompatibleWith(inputs[2].shape())) {
      throw new InvalidShapeException(name() + ": cannot update " + Axes.describe(inputs) + ".");
    }
    return Spec.of(inputs[0]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    DType type = Types.working(spec.dtype());
    long[] sizes = spec.shape().toArray();
    long rowLength = spec.shape().slice(1, sizes.length).numElements();
    try (Workspace work = new Workspace()) {
      long positions = Positions.resolve(name(), work, inputs[1], inputs[0], 0);
      Dense result = Dense.allocate(spec);
      long target = work.output(result, type);
      Types.converter(spec.dtype(), type)
          .run(sizes, Operand.dense(target, sizes, type.byteSize()), work.operand(inputs[0]));
      BinaryOps.ADD
          .kernel(type)
          .updateRows(
              target, rowLength, positions, inputs[1].size(0), work.contiguous(inputs[2], type));
      return result;
    }
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return input == 0 ? upstream : upstream.take(inputs[1], 0);
  }

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    Port column =
        graph.reshape(Positions.write(graph, inputs[1], inputs[0], 0), graph.integers(-1, 1));
    Port base = graph.widenSigned(inputs[0]);
    Port rows = graph.widenSigned(inputs[2]);
    if (result.shape().numElements() <= 0) {
      // TensorFlow refuses any index into an empty tensor, even for rows without elements.
      Port count = graph.reduce("Prod", graph.shapeOf(base), graph.integers(0), false);
      Port isEmpty = graph.test("Equal", count, graph.integer(0));
      column = noRowsIf(graph, isEmpty, column, 2);
      rows = noRowsIf(graph, isEmpty, rows, result.shape().rank());
    }
    return graph
        .typed("TensorScatterAdd", base, column, rows)
        .attr("Tindices", DType.INT64)
        .output(base.dtype());
  }

  private static Port noRowsIf(GraphWriter graph, Port condition, Port x, int rank) {
    long[] none = new long[rank];
    Arrays.fill(none, 1, rank, -1);
    Port sizes = graph.select(condition, graph.integers(none), graph.integer(-1));
    return graph
        .typed("Slice", x, graph.integers(new long[rank]), sizes)
        .attr("Index", DType.INT64)
        .output(x.dtype());
  }
}
