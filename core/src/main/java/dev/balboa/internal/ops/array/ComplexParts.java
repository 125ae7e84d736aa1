package dev.balboa.internal.ops.array;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import org.jspecify.annotations.Nullable;

/** The two parts of a graph's complex input. Only a graph's edges have complex values. */
public record ComplexParts() implements Op {
  /** Returns a recorded value as an ordinary tensor: a complex one as the pair of its parts. */
  public static Tensor of(Tensor recorded) {
    if (!recorded.dtype().isComplex()) {
      return recorded;
    }
    Tensor[] parts = Dispatch.callAll(new ComplexParts(), recorded);
    return new ComplexTensor(parts[0], parts[1]);
  }

  @Override
  public String name() {
    return "parts";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    Spec part = new Spec(Types.part(inputs[0].dtype()), inputs[0].shape());
    return new Spec[] {part, part};
  }

  @Override
  public Tensor[] onComplex(Tensor[] inputs) {
    return new Tensor[] {inputs[0].real(), inputs[0].imag()};
  }

  @Override
  public Dense[] runAll(Dense[] inputs, Spec[] results) {
    throw notReached();
  }

  @Override
  public @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    throw notReached();
  }

  @Override
  public Mapped[] batchAll(Size count, Mapped[] inputs) {
    throw notReached();
  }

  private static AssertionError notReached() {
    return new AssertionError("A graph is run on a ComplexTensor, which has its parts at hand.");
  }
}
