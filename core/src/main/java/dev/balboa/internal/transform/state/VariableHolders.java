package dev.balboa.internal.transform.state;

import dev.balboa.Tensor;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Each thread's innermost {@link VariableHolder}. */
public final class VariableHolders {
  /** The variables themselves. */
  static final VariableHolder OUTERMOST =
      new VariableHolder() {
        @Override
        public Tensor read(VariableCell cell) {
          return cell.stored();
        }

        @Override
        public void write(VariableCell cell, Tensor value) {
          cell.replace(value);
        }

        @Override
        public void declare(VariableCell cell, Tensor initial) {
          cell.store(initial);
        }
      };

  /**
   * Null when no holder is open. Any value of ours here would keep our class loader alive for as
   * long as the thread.
   */
  private static final ThreadLocal<@Nullable VariableHolder> CURRENT = new ThreadLocal<>();

  private VariableHolders() {}

  /** Returns this thread's holder. */
  public static VariableHolder current() {
    return Objects.requireNonNullElse(CURRENT.get(), OUTERMOST);
  }

  /** Returns whether this thread's variables are their own holder. */
  public static boolean isOutermost() {
    return current() == OUTERMOST;
  }

  /** Sets this thread's holder. The caller puts the earlier one back. */
  public static void set(VariableHolder holder) {
    CURRENT.set(holder == OUTERMOST ? null : holder);
  }

  /** Runs code whose new variables outlast any trace or {@code vmap} that is open. */
  public static <T> T outside(Supplier<T> body) {
    VariableHolder open = current();
    set(OUTERMOST);
    try {
      return body.get();
    } finally {
      set(open);
    }
  }
}
