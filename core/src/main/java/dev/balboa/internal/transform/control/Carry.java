package dev.balboa.internal.transform.control;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import java.util.List;

/**
 * One tensor of a loop's state.
 *
 * @param subject what a message calls it
 * @param varying the axes along which its size may change
 */
public record Carry(String subject, List<Integer> varying) {
  /** One that the user did not write. */
  static final Carry HIDDEN = new Carry("a gradient or counter", List.of());

  boolean varies() {
    return !varying.isEmpty();
  }

  /** Returns what holds of it in every iteration, given its first value. */
  Spec invariant(Tensor first) {
    if (!varies()) {
      return Spec.of(first);
    }
    long[] sizes = first.shape().toArray();
    varying.forEach(axis -> sizes[axis] = -1);
    return new Spec(first.dtype(), Shape.of(sizes));
  }

  /** Returns its next value, or throws if that breaks the invariant. */
  public Tensor checked(String op, Spec invariant, Tensor next) {
    Dispatch.usable(op, next);
    if (next.dtype() == invariant.dtype() && !next.shape().isCompatibleWith(invariant.shape())) {
      throw new InvalidShapeException(
          "%s: %s must keep the shape %s, but a step made it %s. A size that changes needs LoopOptions.varyingSize."
              .formatted(op, subject, invariant.shape(), next.shape()));
    }
    return EnsureShape.to(op, subject, next, invariant);
  }

  /** Returns the description of a stack of such tensors. */
  Carry stacked() {
    return new Carry(subject, varying.stream().map(axis -> axis + 1).toList());
  }
}
