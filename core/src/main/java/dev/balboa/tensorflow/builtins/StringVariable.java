package dev.balboa.tensorflow.builtins;

import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.transform.state.VariableHolders;
import org.jspecify.annotations.Nullable;

/** A variable of strings, such as a model's labels or an asset's path. */
public final class StringVariable {
  private final String name;
  private volatile @Nullable ByteStrings value;

  StringVariable(String name) {
    this.name = name;
  }

  /** Returns its value, or null if it has none. */
  public @Nullable ByteStrings valueOrNull() {
    return value;
  }

  ByteStrings read() {
    ByteStrings now = value;
    requireUntraced("the variable", name);
    if (now == null) {
      throw new IllegalStateException(
          "the variable \"%s\" has no value yet. Restore its checkpoint, or run its initialiser."
              .formatted(name));
    }
    return now;
  }

  /** Sets its value. */
  public void assign(ByteStrings next) {
    requireUntraced("the variable", name);
    value = next;
  }

  /** A trace would keep the present content, and miss every later change. */
  static void requireUntraced(String kind, String name) {
    if (!VariableHolders.isOutermost()) {
      throw new IllegalStateException(
          "%s \"%s\" can be used only outside jit, trace and vmap.".formatted(kind, name));
    }
  }
}
