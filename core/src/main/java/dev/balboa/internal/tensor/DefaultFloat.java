package dev.balboa.internal.tensor;

import dev.balboa.DType;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The float type that each thread's factories give when none is named. */
public final class DefaultFloat {
  /** It holds no object of ours, which would keep our classes alive in a host's thread. */
  private static final ThreadLocal<@Nullable Boolean> IS_WIDE = new ThreadLocal<>();

  private DefaultFloat() {}

  /** Returns this thread's. */
  public static DType get() {
    return IS_WIDE.get() == null ? DType.FLOAT32 : DType.FLOAT64;
  }

  /** Sets this thread's. */
  public static void set(String op, DType type) {
    if (type != DType.FLOAT32 && type != DType.FLOAT64) {
      throw new IllegalArgumentException(
          "%s: the type must be float32 or float64, not %s.".formatted(op, type));
    }
    IS_WIDE.set(type == DType.FLOAT64 ? Boolean.TRUE : null);
  }

  /** Runs code under another, and puts this thread's back. */
  public static <T extends @Nullable Object> T with(DType type, Supplier<T> body) {
    DType before = get();
    set("withDefaultFloat", type);
    try {
      return body.get();
    } finally {
      set("withDefaultFloat", before);
    }
  }
}
