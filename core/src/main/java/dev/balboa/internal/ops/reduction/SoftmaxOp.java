package dev.balboa.internal.ops.reduction;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.internal.ops.elementwise.ChainRule.times;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Softmax;

/**
 * Softmax along an axis, or its logarithm.
 *
 * @param axis the axis, counted from the front
 * @param logarithm which of the two
 */
public record SoftmaxOp(int axis, boolean logarithm) implements Placing.Simple {
  // Each takes the upstream gradient, the result, and a sum along the axis.
  private static final Fused GRADIENT =
      new Fused("softmaxGradient", x -> times(x[0].sub(x[2]), x[1]));
  private static final Fused LOG_GRADIENT =
      new Fused("logSoftmaxGradient", x -> x[0].sub(times(x[2], x[1].exp())));

  /** Promotes the operand and calls the op. */
  public static Tensor apply(Tensor x, int axis, boolean logarithm) {
    String op = name(logarithm);
    int resolved = Axes.resolve(op, Dispatch.usable(op, x), axis);
    return new SoftmaxOp(resolved, logarithm).call(x.cast(Types.floating(x.dtype())));
  }

  private static String name(boolean logarithm) {
    return logarithm ? "logSoftmax" : "softmax";
  }

  @Override
  public String name() {
    return name(logarithm);
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return Spec.of(inputs[0]);
  }

  @Override
  public void runInto(Dense result, Dense[] inputs) {
    Shape shape = result.shape();
    DType type = Types.working(result.dtype());
    try (Workspace work = new Workspace()) {
      (type == DType.FLOAT32 ? Softmax.FLOAT32 : Softmax.FLOAT64)
          .run(
              shape.slice(0, axis).numElements(),
              shape.size(axis),
              shape.slice(axis + 1, shape.rank()).numElements(),
              logarithm,
              work.output(result, type),
              work.contiguous(inputs[0], type));
    }
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    DType type = Types.working(result.dtype());
    Tensor g = upstream.cast(type);
    Tensor y = result.cast(type);
    Tensor gradient =
        logarithm
            ? LOG_GRADIENT.apply(g, y, g.sum(keepDims(axis)))
            : GRADIENT.apply(g, y, times(g, y).sum(keepDims(axis)));
    return gradient.cast(result.dtype());
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(new SoftmaxOp(axis + 1, logarithm).call(inputs[0].value()));
  }
}
