package dev.balboa.internal.ops.functions;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Tracer;
import java.util.function.Supplier;

/** Chooses between the quick form of a composite function, and one that cannot overflow. */
public final class Overflows {
  private Overflows() {}

  /**
   * Returns a quick result where it is finite, and a careful one elsewhere. Eagerly, the careful
   * one is computed only if it is needed.
   */
  public static Tensor orElse(Tensor quick, Supplier<Tensor> careful) {
    Dense values = quick instanceof Tracer tracer ? tracer.underlying() : (Dense) quick;
    if (values != null && values.isFinite().all().getBoolean()) {
      return quick;
    }
    return Balboa.where(quick.isFinite(), quick, careful.get());
  }
}
