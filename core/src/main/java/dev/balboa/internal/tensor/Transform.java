package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One run of {@code grad}, {@code vmap} or {@code trace}, which takes every call on its own
 * tensors.
 */
public abstract class Transform implements AutoCloseable {
  private static final AtomicLong STARTED = new AtomicLong();

  private static final ThreadLocal<@Nullable Transform> FLOOR = new ThreadLocal<>();

  private final long serial;
  private final Thread thread = Thread.currentThread();
  private final String name;
  private boolean closed;

  /** Starts a transform on this thread, under the name that users know it by. */
  protected Transform(String name) {
    this(name, STARTED.incrementAndGet());
  }

  /** Takes its place in the order of nesting, in which a later one lies inside an earlier one. */
  Transform(String name, long serial) {
    this.name = name;
    this.serial = serial;
  }

  /** Returns the name that users know it by. */
  public final String name() {
    return name;
  }

  /** Takes a call in which some input is this transform's, and none is an inner transform's. */
  protected abstract Tensor[] call(Op op, Tensor[] inputs);

  /** Returns whether it takes a composite whole, and not as the calls inside it. */
  protected boolean keeps(Composite op, Tensor[] inputs) {
    return false;
  }

  /** Returns the transform that takes this thread's calls on the tensors of those around it. */
  public static @Nullable Transform floor() {
    return FLOOR.get();
  }

  /** Sets this thread's {@link #floor}. The caller puts the earlier one back. */
  public static void setFloor(@Nullable Transform transform) {
    FLOOR.set(transform);
  }

  /** Returns whether this started later than another that is still running on this thread. */
  protected final boolean isInside(Transform other) {
    return serial > other.serial;
  }

  final void checkUsable(String op, Tensor tensor) {
    if (thread != Thread.currentThread()) {
      throw new IllegalStateException(
          "%s: the tensor %s belongs to a %s on another thread, which would not see this call."
              .formatted(op, Spec.of(tensor), name));
    }
    if (closed) {
      throw new IllegalStateException(
          "%s: the tensor %s belongs to a %s that has ended. Return it from the function instead."
              .formatted(op, Spec.of(tensor), name));
    }
  }

  /** Ends the transform, after which its tensors refuse to be used. */
  @Override
  public void close() {
    closed = true;
  }
}
