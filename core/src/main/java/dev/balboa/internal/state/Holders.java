package dev.balboa.internal.state;

import dev.balboa.Tensor;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Each thread's innermost {@link Holder}. */
public final class Holders {
  /** The variables themselves. */
  static final Holder OUTERMOST =
      new Holder() {
        @Override
        public Tensor read(Cell cell) {
          return cell.stored();
        }

        @Override
        public void write(Cell cell, Tensor value) {
          cell.replace(value);
        }

        @Override
        public void declare(Cell cell, Tensor initial) {
          cell.store(initial);
        }
      };

  /** Null for the outermost, or each thread that has called would keep our class loader alive. */
  private static final ThreadLocal<@Nullable Holder> CURRENT = new ThreadLocal<>();

  private Holders() {}

  /** Returns this thread's holder. */
  public static Holder current() {
    return Objects.requireNonNullElse(CURRENT.get(), OUTERMOST);
  }

  /** Returns whether this thread's variables are their own holder. */
  public static boolean isOutermost() {
    return current() == OUTERMOST;
  }

  /** Sets this thread's holder. The caller puts the earlier one back. */
  public static void set(Holder holder) {
    CURRENT.set(holder == OUTERMOST ? null : holder);
  }

  /** Runs code whose new variables outlast any trace or {@code vmap} that is open. */
  public static <T> T outside(Supplier<T> body) {
    Holder open = current();
    set(OUTERMOST);
    try {
      return body.get();
    } finally {
      set(open);
    }
  }
}
