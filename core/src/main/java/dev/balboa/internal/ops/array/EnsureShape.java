package dev.balboa.internal.ops.array;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.PassThrough;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;

/**
 * An identity op that checks its input's shape at run time. A trace knows that shape from there on.
 *
 * @param name the user's op
 * @param subject what must have the sizes, for a message
 * @param shape the sizes, with -1 where any will do
 */
public record EnsureShape(String name, String subject, Shape shape) implements PassThrough {
  /** Returns a tensor that is known to have a shape with which its own is compatible. */
  public static Tensor to(String op, String subject, Tensor x, Shape shape) {
    boolean isKnown =
        x.shape().isCompatibleWith(shape) && x.shape().mergeWith(shape).equals(x.shape());
    return isKnown ? x : new EnsureShape(op, subject, shape).call(x);
  }

  /** Returns a user's tensor, known to have some spec, or throws if it cannot have that. */
  public static Tensor to(String op, String subject, Tensor x, Spec spec) {
    boolean sameType = Dispatch.usable(op, x).dtype() == spec.dtype();
    if (!sameType || !x.shape().isCompatibleWith(spec.shape())) {
      String problem = "%s: %s must be %s, not %s.".formatted(op, subject, spec, Spec.of(x));
      throw sameType
          ? new InvalidShapeException(problem)
          : new IllegalArgumentException(problem + " Cast it first.");
    }
    return to(op, subject, x, spec.shape());
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Tensor x = inputs[0];
    if (!x.shape().isCompatibleWith(shape)) {
      throw new InvalidShapeException(
          "%s: %s must have the shape %s, not %s.".formatted(name, subject, shape, x.shape()));
    }
    return new Spec(x.dtype(), x.shape().mergeWith(shape));
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Shape stack = Shape.unknown(1).concatenateWith(shape);
    return Mapped.rows(new EnsureShape(name, subject, stack).call(inputs[0].value()));
  }
}
