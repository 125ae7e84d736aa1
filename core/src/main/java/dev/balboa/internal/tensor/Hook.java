package dev.balboa.internal.tensor;

import dev.balboa.Balboa;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Something that a layer needs from a higher one, which it may not import. The static initialiser
 * of {@link Balboa}, at the top, sets every hook.
 *
 * <p>A {@code ServiceLoader} would do the same, but the jars that people assemble for Spark often
 * lose {@code META-INF}.
 *
 * @param <T> the type of what is needed
 */
public final class Hook<T> {
  private volatile @Nullable T target;

  /** Sets what {@link #get} returns. */
  public void set(T value) {
    target = value;
  }

  /** Returns what was set. Reading a stream may be the first that a JVM does with Balboa. */
  public T get() {
    try {
      MethodHandles.lookup().ensureInitialized(Balboa.class);
    } catch (IllegalAccessException e) {
      throw new LinkageError("Balboa is public, and yet not accessible.", e);
    }
    return Objects.requireNonNull(target);
  }
}
