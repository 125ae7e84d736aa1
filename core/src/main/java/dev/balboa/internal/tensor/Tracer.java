package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** A tensor that a transform follows. */
@SuppressWarnings("serial") // Only its proxy is ever written.
public abstract non-sealed class Tracer implements Tensor {
  /** For subclasses. */
  protected Tracer() {}

  /** Returns the transform that takes calls on this tensor. */
  public abstract Transform transform();

  /** Returns the values underneath, if there are any yet. They may be released. */
  public abstract @Nullable Dense underlying();

  /**
   * Returns the tensor whose storage this one needs, if there is any yet. Under {@code vmap} it
   * holds every row, so it is for scopes to protect and not to be read.
   */
  public @Nullable Dense stored() {
    return underlying();
  }

  /** Returns this int64 tensor's entries with {@link Sizes#UNKNOWN} in places, if any are known. */
  public @Nullable Dense knownEntries() {
    return underlying();
  }

  /** Throws unless this thread may use the tensor now. */
  public void checkUsable(String op) {
    transform().checkUsable(op, this);
  }

  /** Notes that the values underneath are about to be handed out. */
  protected void beforeReading() {}

  Dense values(String op) {
    beforeReading();
    Dense values = underlying();
    if (values == null && stored() != null) {
      throw new IllegalStateException(
          "%s: the tensor %s has other values in each row of a vmap. Compute with tensor calls, such as where, or return it."
              .formatted(op, Spec.of(this)));
    }
    if (values == null) {
      throw new IllegalStateException(
          "%s: the tensor %s is being traced, and has no values yet. Compute with tensor calls, such as where, or return it."
              .formatted(op, Spec.of(this)));
    }
    return values.claim(op);
  }

  @Override
  public String toString() {
    Dense values = underlying();
    if (values != null) {
      return values.toString();
    }
    return Spec.of(this) + (stored() == null ? " (traced)" : " (a row of a vmap)");
  }

  /** Writes the values underneath, or throws if there are none to read. */
  @Serial
  protected final Object writeReplace() {
    return SerialProxies.HOOK.get().of(this);
  }

  @Serial
  private void readObject(ObjectInputStream unused) throws InvalidObjectException {
    throw SerialProxies.notAProxy("tensor");
  }

  @Serial
  private void readObjectNoData() throws InvalidObjectException {
    throw SerialProxies.notAProxy("tensor");
  }
}
