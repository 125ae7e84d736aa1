package dev.balboa.internal.ops.functions;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Tracer;
import java.util.function.Supplier;

/**
 * Chooses between the quick form of a function, which is the first input, and one that cannot
 * overflow. An export keeps only the quick one.
 */
public record OverflowFallback() implements Composite.Simple {
  /**
   * Returns a quick result where it is finite, and a careful one elsewhere. Eagerly, the careful
   * one is computed only if it is needed.
   */
  public static Tensor orElse(Tensor quick, Supplier<Tensor> careful) {
    Dense values = quick instanceof Tracer tracer ? tracer.underlying() : (Dense) quick;
    if (values != null && values.isFinite().all().getBoolean()) {
      return quick;
    }
    return new OverflowFallback().call(quick, careful.get());
  }

  @Override
  public String name() {
    return "overflowFallback";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return Spec.of(inputs[0]);
  }

  @Override
  public Tensor expand(Tensor[] inputs) {
    return Balboa.where(inputs[0].isFinite(), inputs[0], inputs[1]);
  }
}
