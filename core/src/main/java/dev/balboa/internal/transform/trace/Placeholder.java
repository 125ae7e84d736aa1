package dev.balboa.internal.transform.trace;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.tensor.Transform;
import org.jspecify.annotations.Nullable;

/** Describes an input to {@code trace}. It is a tensor only so that it fits the input's tree. */
@SuppressWarnings("serial") // Only its proxy is ever written.
public final class Placeholder extends Tracer {
  private final String name;
  private final Spec spec;

  /** Checks that the name is one that TensorFlow accepts, and that the rank is known. */
  public Placeholder(String name, DType dtype, Shape shape) {
    NodeNames.check("placeholder", name);
    if (shape.rank() < 0) {
      throw new InvalidShapeException(
          "placeholder: \"%s\" needs a known rank. Give -1 for each unknown size.".formatted(name));
    }
    this.name = name;
    this.spec = new Spec(dtype, shape);
  }

  String name() {
    return name;
  }

  @Override
  public DType dtype() {
    return spec.dtype();
  }

  @Override
  public Shape shape() {
    return spec.shape();
  }

  @Override
  public Transform transform() {
    throw unusable("placeholder");
  }

  @Override
  public @Nullable Dense underlying() {
    return null;
  }

  @Override
  public void checkUsable(String op) {
    throw unusable(op);
  }

  private IllegalStateException unusable(String op) {
    return new IllegalStateException(
        "%s: the placeholder \"%s\" only describes an input. Pass it to trace, and compute with the function's argument."
            .formatted(op, name));
  }

  @Override
  public String toString() {
    return spec + " (placeholder \"" + name + "\")";
  }
}
