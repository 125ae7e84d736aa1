package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Composite} that also has a kernel of its own, which takes less time or memory than its
 * calls. Eager calls and {@code jit} use the kernel wherever it {@linkplain #suits suits}. The
 * calls remain its definition, for {@code vmap}, exports and higher derivatives.
 */
public interface Shortcut extends Composite {
  /**
   * Returns whether the kernel is worth having for these types and shapes, of which some sizes may
   * be unknown.
   */
  boolean suits(Tensor[] inputs);

  /** Runs the kernel on inputs that suit it. It returns null if their values need the calls. */
  Dense @Nullable [] tryRun(Dense[] inputs, Spec[] results);

  /** Returns whether a tape should take it whole, since it has a rule for {@link #gradients}. */
  default boolean hasGradient() {
    return false;
  }

  /** Returns whether an export has a form for it. Otherwise a graph gets its calls. */
  default boolean isExported() {
    return false;
  }

  @Override
  default Dense[] runAll(Dense[] inputs, Spec[] results) {
    Dense[] quick = suits(inputs) ? tryRun(inputs, results) : null;
    return quick != null ? quick : Composite.super.runAll(inputs, results);
  }

  /** Returns whether an op is one of these, and suits some inputs. */
  static boolean takes(Op op, Tensor[] inputs) {
    return op instanceof Shortcut shortcut && shortcut.suits(inputs);
  }
}
