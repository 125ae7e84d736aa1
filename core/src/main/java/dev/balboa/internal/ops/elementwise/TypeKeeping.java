package dev.balboa.internal.ops.elementwise;

import dev.balboa.DType;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.kernels.Elementwise;

/**
 * An element-wise op whose result has its last input's type, with one kernel for each such type.
 */
public abstract class TypeKeeping extends Pointwise {
  private final PerType<Elementwise> kernels = new PerType<>(this::newKernel);

  /** Takes the name that users know the op by. */
  protected TypeKeeping(String name) {
    super(name);
  }

  /** Makes the kernel for a type, when that is first needed. */
  protected abstract Elementwise newKernel(DType type);

  @Override
  protected final DType resultType(DType input) {
    return input;
  }

  @Override
  public final Elementwise kernel(DType input) {
    return kernels.get(input);
  }
}
