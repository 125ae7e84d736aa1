package dev.balboa.internal.transform.control;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.trace.Recorder;

/** The tensors that decide a branch or a loop. */
final class Predicates {
  private Predicates() {}

  /** Returns a user's predicate, or throws unless it is one bool. */
  static Tensor checked(String op, Tensor predicate) {
    Dispatch.usable(op, predicate);
    if (predicate.dtype() != DType.BOOL) {
      throw new IllegalArgumentException(
          "%s: the predicate must be a bool, not %s. Compare it, as in x.gt(0)."
              .formatted(op, Spec.of(predicate)));
    }
    if (predicate.rank() != 0) {
      throw new InvalidShapeException(
          "%s: the predicate must be a scalar, not %s. Reduce it with any() or all(), or choose element by element with where."
              .formatted(op, Spec.of(predicate)));
    }
    return predicate;
  }

  /** Returns whether plain Java can follow a predicate: no trace is open, and it has one value. */
  static boolean isPlain(Tensor predicate) {
    return predicate instanceof Dense && !Recorder.isOpen();
  }

  static boolean holds(Tensor plain) {
    return ((Dense) plain).bitsAt(0) != 0;
  }

  /** Returns an operand that makes its op a node, if a trace is open. */
  static Tensor recorded(Tensor operand) {
    Recorder recorder = Recorder.current();
    return recorder == null ? operand : recorder.lift(operand);
  }
}
