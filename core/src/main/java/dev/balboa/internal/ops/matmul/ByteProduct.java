package dev.balboa.internal.ops.matmul;

import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT8;
import static dev.balboa.DType.UINT8;

import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.matmul.ByteGemm;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Shortcut;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.stream.LongStream;

/** The exact int32 product of rows of uint8 and a matrix of int8. */
public record ByteProduct() implements Composite.Simple, Shortcut {
  /** Float32 holds any sum of so many products of bytes. */
  private static final long EXACT_DEPTH = 512;

  @Override
  public String name() {
    return "matmul";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    long[] sizes = inputs[0].shape().toArray();
    if (!Shape.of(sizes[sizes.length - 1]).isCompatibleWith(Shape.of(inputs[1].shape().size(0)))) {
      throw new InvalidShapeException(
          "matmul: cannot multiply %s.".formatted(Axes.describe(inputs)));
    }
    sizes[sizes.length - 1] = inputs[1].shape().size(1);
    return new Spec(INT32, Shape.of(sizes));
  }

  @Override
  public boolean suits(Tensor[] inputs) {
    return ByteGemm.isAvailable()
        && inputs[0].shape().numElements() > 0
        && inputs[1].shape().numElements() > 0;
  }

  @Override
  public Dense[] tryRun(Dense[] inputs, Spec[] results) {
    Dense result = Dense.allocate(results[0]);
    long depth = inputs[1].size(0);
    try (Workspace work = new Workspace()) {
      new ByteGemm(inputs[0].shape().numElements() / depth, inputs[1].size(1), depth)
          .run(
              work.output(result),
              work.contiguous(inputs[0], UINT8),
              work.contiguous((Dense) inputs[1].transpose(), INT8));
    }
    return new Dense[] {result};
  }

  @Override
  public Tensor expand(Tensor[] inputs) {
    long depth = inputs[1].shape().size(0);
    if (depth <= 0) {
      return inputs[0].cast(INT32).matmul(inputs[1].cast(INT32));
    }
    return LongStream.iterate(0, start -> start < depth, start -> start + EXACT_DEPTH)
        .mapToObj(start -> Index.slice(start, start + EXACT_DEPTH))
        .map(run ->
            inputs[0]
                .get(Index.ellipsis(), run)
                .cast(FLOAT32)
                .matmul(inputs[1].get(run).cast(FLOAT32))
                .cast(INT32))
        .reduce(Tensor::add)
        .orElseThrow();
  }
}
