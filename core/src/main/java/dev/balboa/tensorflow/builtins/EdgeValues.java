package dev.balboa.tensorflow.builtins;

import dev.balboa.Tensor;
import dev.balboa.internal.transform.state.VariableCell;

/**
 * The values on a graph's edges. Strings are tensors of their numbers in a {@link StringPool}.
 * Besides tensors there are a {@link LookupTable}, a {@link StringVariable}, a {@link VariableSlot}
 * for a reference or a handle, a {@link VariableCell} for what has been read from a reference, and
 * the lists, optionals, arrays and stacks of this package.
 */
public final class EdgeValues {
  private EdgeValues() {}

  /** As {@link #tensor(Object)}, but also for a variable of strings. */
  public static Tensor tensor(Object value, Run run) {
    return value instanceof StringVariable variable
        ? run.strings().encode(variable.read())
        : tensor(value);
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
      case "StringVariable" -> "a variable of strings";
      case "VariableSlot" -> "a variable";

      case "Maybe" -> "an optional";
      default -> "a " + kind.getSimpleName();
    };
  }
}
