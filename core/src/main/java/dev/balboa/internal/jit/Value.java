package dev.balboa.internal.jit;

import static java.util.Objects.requireNonNull;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.tensor.Transform;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tensor in a plan that is being made. It is a {@link Tensor} only so that the ops' shape rules
 * can read it.
 */
@SuppressWarnings("serial") // Only its proxy is ever written.
final class Value extends Tracer {
  private final Spec spec;
  private final @Nullable Dense constant;

  Value(Spec spec) {
    this.spec = spec;
    this.constant = null;
  }

  Value(Dense constant) {
    this.spec = Spec.of(constant);
    this.constant = constant;
  }

  Spec spec() {
    return spec;
  }

  boolean isConstant() {
    return constant != null;
  }

  Dense constant() {
    return requireNonNull(constant);
  }

  boolean hasKnownShape() {
    return spec.shape().isFullyDefined();
  }

  /** Returns about how many bytes a value of known shape takes. */
  double bytes() {
    return (double) spec.shape().numElements() * spec.dtype().byteSize();
  }

  /** Returns a value of another body, of which as much is known. */
  Value twin() {
    return constant == null ? new Value(spec) : new Value(constant);
  }

  /** Returns how many elements some values have in all. */
  static long elements(Stream<Value> values) {
    return values.mapToLong(value -> value.shape().numElements()).sum();
  }

  /** Returns some values as a shape rule takes them. */
  static Tensor[] operands(List<Value> values) {
    Tensor[] operands = new Tensor[values.size()];
    for (int i = 0; i < operands.length; i++) {
      Value value = values.get(i);
      operands[i] = value.isConstant() ? value.constant() : value;
    }
    return operands;
  }

  /** Returns whether all of some values are constants. */
  static boolean areConstant(List<Value> values) {
    for (Value value : values) {
      if (!value.isConstant()) {
        return false;
      }
    }
    return true;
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
    throw new IllegalStateException("a shape rule must not call ops");
  }

  @Override
  public void checkUsable(String op) {}

  @Override
  public @Nullable Dense underlying() {
    return constant;
  }
}
