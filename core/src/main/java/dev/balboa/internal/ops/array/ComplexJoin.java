package dev.balboa.internal.ops.array;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Shortcut;
import dev.balboa.internal.tensor.Spec;
import org.jspecify.annotations.Nullable;

/** A graph's complex output, from its two parts. When the graph is run, it only pairs them. */
public record ComplexJoin() implements Composite.Simple, Shortcut {
  @Override
  public String name() {
    return "complex";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return Spec.of(expand(inputs));
  }

  @Override
  public Tensor expand(Tensor[] inputs) {
    return new ComplexTensor(inputs[0], inputs[1]);
  }

  @Override
  public boolean suits(Tensor[] inputs) {
    return false;
  }

  @Override
  public Dense @Nullable [] tryRun(Dense[] inputs, Spec[] results) {
    return null;
  }
}
