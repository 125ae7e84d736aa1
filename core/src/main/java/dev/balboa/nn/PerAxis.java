package dev.balboa.nn;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Options that have one value for all spatial axes, or one for each. */
final class PerAxis {
  private PerAxis() {}

  static List<Integer> positive(String option, int... values) {
    if (values.length == 0 || Arrays.stream(values).anyMatch(value -> value < 1)) {
      throw new IllegalArgumentException(
          "%s: give one or more positive numbers, not %s."
              .formatted(option, Arrays.toString(values)));
    }
    return Arrays.stream(values).boxed().toList();
  }

  static List<Integer> expand(String op, String option, List<Integer> values, int axes) {
    if (values.size() != 1 && values.size() != axes) {
      throw new IllegalArgumentException(
          "%s: the %s %s must be one number, or %s.".formatted(op, option, values, axes));
    }
    return values.size() == 1 ? Collections.nCopies(axes, values.getFirst()) : values;
  }
}
