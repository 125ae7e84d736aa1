package dev.balboa.nn;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Options that have one value for all spatial axes, or one for each. */
final class PerAxis {
  private PerAxis() {}

  static List<Integer> atLeast(int least, String option, int... values) {
    if (values.length == 0 || Arrays.stream(values).anyMatch(value -> value < least)) {
      throw new IllegalArgumentException(
          "%s: give one or more numbers of at least %s, not %s."
              .formatted(option, least, Arrays.toString(values)));
    }
    return Arrays.stream(values).boxed().toList();
  }

  static <T> List<T> expand(String op, String option, List<T> values, int axes) {
    if (values.size() != 1 && values.size() != axes) {
      throw new IllegalArgumentException(
          "%s: the %s %s must be one number, or %s.".formatted(op, option, values, axes));
    }
    return values.size() == 1 ? Collections.nCopies(axes, values.getFirst()) : values;
  }
}
