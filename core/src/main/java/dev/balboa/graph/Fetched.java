package dev.balboa.graph;

import dev.balboa.GraphValue;
import dev.balboa.Strings;
import dev.balboa.Tensor;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The results of a run, by their names.
 *
 * @param values each a {@link Tensor} or {@link Strings}, in the order in which they were asked for
 */
public record Fetched(Map<String, GraphValue> values) {
  /** Copies the map. */
  public Fetched {
    values = Collections.unmodifiableMap(new LinkedHashMap<>(values));
  }

  /** Pairs some names with their values. */
  public static Fetched of(Collection<String> names, List<? extends GraphValue> values) {
    Map<String, GraphValue> named = new LinkedHashMap<>();
    Iterator<? extends GraphValue> next = values.iterator();
    names.forEach(name -> named.put(name, next.next()));
    return new Fetched(named);
  }

  /** Returns a result that holds numbers, or throws if there is none of that name. */
  public Tensor tensor(String name) {
    return as(Tensor.class, name);
  }

  /** Returns a result that holds strings, or throws if there is none of that name. */
  public Strings strings(String name) {
    return as(Strings.class, name);
  }

  private <T> T as(Class<T> kind, String name) {
    GraphValue value = values.get(name);
    if (!kind.isInstance(value)) {
      throw new IllegalArgumentException(
          value == null
              ? "there is no result \"%s\", only %s.".formatted(name, values.keySet())
              : "the result \"%s\" holds %s."
                  .formatted(name, value instanceof Tensor ? "numbers" : "strings"));
    }
    return kind.cast(value);
  }
}
