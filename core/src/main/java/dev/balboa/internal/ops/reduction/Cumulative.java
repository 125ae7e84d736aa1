package dev.balboa.internal.ops.reduction;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Scans;
import dev.balboa.kernels.formula.Element;

/**
 * Running sums or products. Floats run in float64, so that a long one keeps its digits.
 *
 * @param axis the axis, counted from the front
 * @param multiplies whether they are products
 */
public record Cumulative(int axis, boolean multiplies) implements Placing.Simple {
  /** Calls the op, whose result has the type of a sum. */
  public static Tensor apply(Tensor x, int axis, boolean multiplies) {
    String op = name(multiplies);
    int resolved = Axes.resolve(op, Dispatch.usable(op, x), axis);
    return new Cumulative(resolved, multiplies).call(x);
  }

  /** Returns, for each element, the product of the others along the last axis. Zeros are fine. */
  public static Tensor productOfOthers(Tensor x) {
    int last = x.rank() - 1;
    return productBefore(x, last).mul(productBefore(x.flip(last), last).flip(last));
  }

  private static Tensor productBefore(Tensor x, int axis) {
    return apply(shifted(x, axis, 1), axis, true);
  }

  /** Moves the elements one place on, and puts a number in the first. */
  public static Tensor shifted(Tensor x, int axis, double first) {
    long[][] widths = new long[x.rank()][2];
    widths[axis][0] = 1;
    return DynamicSlice.along(x.pad(widths, first), axis, Size.of(0), Size.of(x, axis));
  }

  static Scans scans(Shape shape, int axis) {
    return new Scans(
        shape.slice(0, axis).numElements(),
        shape.size(axis),
        shape.slice(axis + 1, shape.rank()).numElements());
  }

  private static String name(boolean multiplies) {
    return multiplies ? "cumulativeProd" : "cumulativeSum";
  }

  @Override
  public String name() {
    return name(multiplies);
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(Reduce.totalType(inputs[0].dtype()), inputs[0].shape());
  }

  @Override
  public Tensor[] onComplex(Tensor[] inputs) {
    return multiplies
        ? new Tensor[] {Associative.running(inputs[0], axis, Tensor::mul)}
        : Partwise.eachPart(this, inputs);
  }

  @Override
  public void runInto(Dense result, Dense[] inputs) {
    running(multiplies ? Scans.Kind.PRODUCT : Scans.Kind.SUM, inputs[0], axis, result);
  }

  static void running(Scans.Kind kind, Dense x, int axis, Dense result) {
    DType type =
        result.dtype().isFloating() || result.dtype() == DType.UINT64
            ? Types.working(result.dtype())
            : DType.INT64;
    if (result.shape().numElements() > 0) {
      try (Workspace work = new Workspace()) {
        scans(result.shape(), axis)
            .run(
                type.isFloating() ? Types.element(type) : Element.INT64,
                kind,
                work.output(result, type),
                work.contiguous(x, type));
      }
    }
  }

  /** That of a product does not divide by the elements, so zeros among them are no trouble. */
  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    if (!multiplies) {
      return call(upstream.flip(axis)).flip(axis);
    }
    return ChainRule.times(
        new LinearRecurrence(axis).backwards(inputs[0], upstream), shifted(result, axis, 1));
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(new Cumulative(axis + 1, multiplies).call(inputs[0].value()));
  }
}
