package dev.balboa.internal.tensor;

import dev.balboa.DType;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Something that is made for each element type when first needed, such as a kernel.
 *
 * @param <T> what is made
 */
public final class PerType<T> {
  private final Function<DType, T> maker;
  private final AtomicReferenceArray<@Nullable T> made =
      new AtomicReferenceArray<>(DType.values().length);

  /** Takes the function that makes one. Threads that race may each call it. */
  public PerType(Function<DType, T> maker) {
    this.maker = maker;
  }

  /** Returns the one for a type. */
  @SuppressWarnings("EnumOrdinal") // The table lives only as long as the JVM.
  public T get(DType type) {
    T value = made.get(type.ordinal());
    if (value == null) {
      value = maker.apply(type);
      made.set(type.ordinal(), value);
    }
    return value;
  }
}
