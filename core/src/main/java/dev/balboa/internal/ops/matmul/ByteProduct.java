package dev.balboa.internal.ops.matmul;

import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;

import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.cpu.matmul.PanelGemm;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Shortcut;
import dev.balboa.internal.tensor.Spec;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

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
    return inputs[0].shape().numElements() > 0
        && inputs[1].shape().numElements() > 0
        && PanelGemm.takesBytes(inputs[1]);
  }

  @Override
  public Dense @Nullable [] tryRun(Dense[] inputs, Spec[] results) {
    Dense result = Dense.allocate(results[0]);
    return PanelGemm.tryRun(result, inputs[0], inputs[1], Epilogue.NONE)
        ? new Dense[] {result}
        : null;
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
