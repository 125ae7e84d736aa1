package dev.balboa.tensorflow.builtins;

import dev.balboa.Tensor;
import dev.balboa.internal.transform.state.VariableCell;
import java.util.List;

/**
 * The values on a graph's edges. Besides tensors they are {@link Text}, a {@link VariableSlot} for
 * a reference or a handle, a {@link VariableCell} for what has been read from a reference, and the
 * lists, optionals, arrays and stacks of this package.
 */
public final class EdgeValues {
  private EdgeValues() {}

  /** A string constant, which can only be passed on or shown. */
  record Text(List<String> elements) {
    @Override
    public String toString() {
      return String.join(" ", elements);
    }
  }

  /** Returns a value as a tensor, which for a variable is what it holds now. */
  public static Tensor tensor(Object value) {
    return switch (value) {
      case Tensor tensor -> tensor;
      case VariableCell cell -> cell.value();
      case VariableSlot variable -> variable.cell().value();
      default -> as(Tensor.class, value);
    };
  }

  /** Returns a value that later assignments leave as it is. A handle stays a handle. */
  static Object settled(Object value) {
    return alias(value) instanceof VariableCell cell ? cell.value() : value;
  }

  /**
   * Returns what an op that passes its input on gives. For a reference, TensorFlow passes on the
   * variable's own buffer, so that a later reader sees the updates made meanwhile.
   */
  static Object alias(Object value) {
    return value instanceof VariableSlot variable && !variable.isResource()
        ? variable.cell()
        : value;
  }

  static <T> T as(Class<T> kind, Object value) {
    if (!kind.isInstance(value)) {
      throw new IllegalArgumentException(
          "it needs %s, but has %s.".formatted(describe(kind), describe(value.getClass())));
    }
    return kind.cast(value);
  }

  static String describe(Class<?> kind) {
    if (Tensor.class.isAssignableFrom(kind) || kind == VariableCell.class) {
      return "a tensor of numbers";
    }
    return switch (kind.getSimpleName()) {
      case "Text" -> "a string";
      case "VariableSlot" -> "a variable";

      case "Maybe" -> "an optional";
      default -> "a " + kind.getSimpleName();
    };
  }
}
