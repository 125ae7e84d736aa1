package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import dev.balboa.internal.storage.Scope;
import org.jspecify.annotations.Nullable;

/**
 * The point through which every op passes. If an input belongs to a transform, the innermost such
 * transform takes the call, and may pass it on with its own tensors unwrapped. A branch or loop
 * that is being recorded counts as an input. Otherwise the kernel runs.
 */
public final class Dispatch {
  private Dispatch() {}

  /** Calls an op with one result. */
  public static Tensor call(SimpleOp op, Tensor... inputs) {
    Transform transform = innermost(op, inputs);
    if (transform != null) {
      return transform.call(op, inputs)[0];
    }
    Dense[] values = dense(inputs);
    Spec spec = op.infer(inputs);
    return WatchedCall.suits(op, values, spec)
        ? new WatchedCall(op, values).run()[0]
        : op.run(values, spec);
  }

  /** Calls any op. */
  public static Tensor[] callAll(Op op, Tensor... inputs) {
    Transform transform = innermost(op, inputs);
    if (transform != null) {
      return op instanceof Composite composite && !transform.keeps(composite, inputs)
          ? composite.expandAll(inputs)
          : transform.call(op, inputs);
    }
    Dense[] values = dense(inputs);
    if (WatchedCall.suits(op, values)) {
      return new WatchedCall(op, values).run();
    }
    if (op instanceof Composite composite && !Shortcut.takes(op, inputs)) {
      return expandInScope(composite, inputs);
    }
    Dense[] results = op.runAll(values, op.inferAll(inputs));
    Tensor[] tensors = new Tensor[results.length];
    System.arraycopy(results, 0, tensors, 0, results.length);
    return tensors;
  }

  /** Releases the temporaries, so that the next call finds their memory in the cache. */
  private static Tensor[] expandInScope(Composite op, Tensor[] inputs) {
    try (Scope scope = Scope.open()) {
      Tensor[] results = op.expandAll(inputs);
      for (Tensor result : results) {
        Scopes.leave(result, scope);
      }
      return results;
    }
  }

  /** Checks that this thread may use a tensor now, and returns it. */
  public static Tensor usable(String op, Tensor tensor) {
    switch (tensor) {
      case null -> throw new IllegalArgumentException(op + ": an operand is null.");
      case Dense dense -> dense.claim(op);
      case Tracer tracer -> tracer.checkUsable(op);
    }
    return tensor;
  }

  /** Returns whether no transform follows any of some tensors, so that a kernel may take them. */
  public static boolean areDense(Tensor... tensors) {
    for (Tensor tensor : tensors) {
      if (!(tensor instanceof Dense)) {
        return false;
      }
    }
    return true;
  }

  /** Returns the values of a tensor, for a caller that reads them. */
  public static Dense values(String op, Tensor tensor) {
    return usable(op, tensor) instanceof Tracer tracer ? tracer.values(op) : (Dense) tensor;
  }

  private static @Nullable Transform innermost(Op op, Tensor[] inputs) {
    Stops.beforeCall();
    Transform innermost = null;
    for (Tensor input : inputs) {
      if (usable(op.name(), input) instanceof Tracer tracer
          && (innermost == null || tracer.transform().isInside(innermost))) {
        innermost = tracer.transform();
      }
    }
    if (innermost == null) {
      return null;
    }
    Transform floor = Transform.floor();
    return floor != null && floor.isInside(innermost) ? floor : innermost;
  }

  private static Dense[] dense(Tensor[] inputs) {
    Dense[] dense = new Dense[inputs.length];
    for (int i = 0; i < dense.length; i++) {
      dense[i] = (Dense) inputs[i];
    }
    return dense;
  }
}
