package dev.balboa.internal.ops.reduction;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Shortcut;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.kernels.Scans;

/**
 * The largest or the smallest element so far.
 *
 * @param axis the axis, counted from the front
 * @param isMax whether it is the largest
 */
public record RunningExtreme(int axis, boolean isMax) implements Composite.Simple, Shortcut {
  /** Calls the op. */
  public static Tensor apply(Tensor x, int axis, boolean isMax) {
    return new RunningExtreme(
            Axes.resolve(name(isMax), Dispatch.usable(name(isMax), x), axis), isMax)
        .call(x);
  }

  private static String name(boolean isMax) {
    return isMax ? "cumulativeMax" : "cumulativeMin";
  }

  @Override
  public String name() {
    return name(isMax);
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return Spec.of(inputs[0]);
  }

  @Override
  public Tensor expand(Tensor[] inputs) {
    return Associative.running(inputs[0], axis, isMax ? Tensor::maximum : Tensor::minimum);
  }

  /** The kernel compares integers as signed longs. */
  @Override
  public boolean suits(Tensor[] inputs) {
    return inputs[0].dtype() != DType.UINT64 && !inputs[0].dtype().isComplex();
  }

  @Override
  public Dense[] tryRun(Dense[] inputs, Spec[] results) {
    Dense result = Dense.allocate(results[0]);
    Cumulative.running(isMax ? Scans.Kind.MAX : Scans.Kind.MIN, inputs[0], axis, result);
    return new Dense[] {result};
  }
}
