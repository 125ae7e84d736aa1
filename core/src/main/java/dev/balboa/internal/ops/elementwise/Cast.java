package dev.balboa.internal.ops.elementwise;

import dev.balboa.DType;
import dev.balboa.Tensor;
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
  protected DType resultType(DType input) {
    return target;
  }

  @Override
  public Elementwise kernel(DType input) {
    return Types.converter(input, target);
  }

  @Override
  protected Tensor localGradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return to(inputs[0].dtype(), upstream);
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
