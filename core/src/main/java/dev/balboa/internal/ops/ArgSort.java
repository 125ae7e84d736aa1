package dev.balboa.internal.ops;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Sorts;

/** The positions that sort int64 keys along the last axis. Equal keys keep their order. */
public record ArgSort() implements DiscreteOp {
  /** Throws if lines of a tensor are too long to sort. Call it before they are copied. */
  public static void checkLength(String op, Tensor x, long length) {
    if (length > Sorts.LONGEST) {
      throw new InvalidShapeException(
          "%s: cannot sort %s: a line must be shorter than 2^31 - 8.".formatted(op, Spec.of(x)));
    }
  }

  /** TensorFlow sorts only by taking the largest few, so it gets all of the keys' complements. */
  static Port write(GraphWriter graph, Port keys, int rank) {
    Port length =
        graph.cast(graph.gather(graph.shapeOf(keys), graph.integer(rank - 1), 0), DType.INT32);
    return graph.typed("TopKV2", graph.op("Invert", keys), length)
        .outputs(DType.INT64, DType.INT32)[1];
  }

  @Override
  public String name() {
    return "argsort";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    checkLength(name(), inputs[0], inputs[0].shape().size(-1));
    return Spec.of(inputs[0]);
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    int length = (int) spec.shape().size(-1);
    try (Workspace work = new Workspace()) {
      Sorts.argsort(
          spec.shape().numElements() / Math.max(length, 1),
          length,
          work.output(result),
          work.contiguous(inputs[0], DType.INT64));
    }
    return result;
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(call(inputs[0].value()));
  }

  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    return write(graph, inputs[0], inputs[0].rank());
  }
}
