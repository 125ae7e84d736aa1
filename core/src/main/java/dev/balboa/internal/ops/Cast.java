package dev.balboa.internal.ops;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import org.jspecify.annotations.Nullable;

/** Converts elements into new, contiguous storage. To their own type, that is a copy. */
public final class Cast extends Pointwise {
  private final DType target;

  private Cast(String name, DType target) {
    super(name);
    this.target = target;
  }

  /** Returns a tensor in some type: itself, if that is its own. */
  public static Tensor to(DType type, Tensor x) {
    return x.dtype() == type ? x : new Cast("cast", type).call(x);
  }

  /** As {@link #to}, for a tensor that has not been checked. */
  public static Tensor apply(Tensor x, DType type) {
    return to(type, Dispatch.usable("cast", x));
  }

  /** Returns a copy that shares no storage. */
  public static Tensor copy(Tensor x) {
    return new Cast("copy", x.dtype()).call(x);
  }

  /** Returns claimed values in row-major order without gaps: themselves, if they lie so. */
  public static Dense contiguous(Dense x) {
    return x.isContiguous() ? x : (Dense) copy(x);
  }

  @Override
  DType resultType(DType input) {
    return target;
  }

  @Override
  public Elementwise kernel(DType input) {
    return Types.converter(input, target);
  }

  @Override
  Tensor localGradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return to(inputs[0].dtype(), upstream);
  }

  @Override
  Port write(GraphWriter graph, Port[] inputs) {
    Port x = inputs[0];
    if (x.dtype().isFloating() && target.isInteger() && target != DType.UINT64) {
      // Through a wider integer, so that a value past a narrow type wraps as it does here.
      boolean wide = target == DType.INT64 || target == DType.UINT32;
      return graph.cast(graph.widen(x), wide ? DType.INT64 : DType.INT32);
    }
    boolean isHalf = target.isFloating() && target.byteSize() == 2;
    return isHalf && x.dtype() == DType.FLOAT64 ? writeRoundedToOdd(graph, x) : x;
  }

  /**
   * TensorFlow goes through float32, and so rounds twice. The first is exact if the digits that
   * float32 lacks are gone, and the second is right if the last one left says whether any was set.
   */
  private static Port writeRoundedToOdd(GraphWriter graph, Port x) {
    long spare = (1L << (Double.PRECISION - Float.PRECISION)) - 1;
    Port bits = graph.bitsOf(x);
    Port mask = graph.integer(spare);
    Port carry = graph.op("AddV2", graph.op("BitwiseAnd", bits, mask), mask);
    return graph.fromBits(
        graph.op("BitwiseAnd", graph.op("BitwiseOr", bits, carry), graph.integer(~spare)));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Cast that && target == that.target;
  }

  @Override
  public int hashCode() {
    return target.hashCode();
  }
}
