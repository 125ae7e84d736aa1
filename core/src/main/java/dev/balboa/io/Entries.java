package dev.balboa.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the formats that hold tensors by name have in common. */
final class Entries {
  private static final int MOST_LISTED = 20;

  private Entries() {}

  /** Returns the entries with some names, in the order of those. */
  static <T> Map<String, T> pick(Source source, Map<String, T> all, Collection<String> names)
      throws IOException {
    Map<String, T> picked = new LinkedHashMap<>();
    for (String name : names) {
      T entry = all.get(name);
      if (entry == null) {
        throw source.error(
            "has no entry %s. It has %s.".formatted(Source.quote(name), list(all.keySet())));
      }
      picked.put(name, entry);
    }
    return picked;
  }

  /** Checks every name and tensor before anything is written. */
  static Map<String, Dense> writable(
      String op, Map<String, Tensor> tensors, BiFunction<String, Tensor, Dense> check) {
    Limits.requireFewToWrite(op, tensors.size());
    Map<String, Dense> values = new LinkedHashMap<>();
    tensors.forEach((name, tensor) -> {
      requireText(op, name);
      values.put(name, check.apply(op + ": at " + Source.quote(name), tensor));
    });
    return values;
  }

  /** Refuses text that would not come back from UTF-8 as it is. */
  static void requireText(String op, @Nullable String text) {
    if (text == null) {
      throw new IllegalArgumentException(op + ": a name or text is null.");
    }
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw new IllegalArgumentException(
          "%s: %s holds half of a surrogate pair.".formatted(op, Source.quote(text)));
    }
  }

  /** Returns the first few names, for a message. */
  static String list(Collection<String> names) {
    String first =
        names.stream().limit(MOST_LISTED).map(Source::quote).collect(Collectors.joining(", "));
    int more = names.size() - MOST_LISTED;
    return names.isEmpty() ? "none" : more > 0 ? first + " and " + more + " more" : first;
  }
}
