package dev.balboa.internal.tree;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One kind of branch in a tree: how to list its members, and how to make another like it. */
public interface Container {
  /** Returns the container for a value, or throws if a tree cannot hold it. */
  static Container of(Object value) {
    return switch (value) {
      case Record _ -> new RecordContainer(value.getClass());
      case List<?> _ -> new OfList();
      case Object[] _ -> new OfArray(value.getClass().componentType());
      case Optional<?> _ -> new OfOptional();
      case Map<?, ?> map -> OfMap.of(map);
      default ->
          throw new IllegalArgumentException(
              "a tree cannot hold a %s. Use tensors in records, lists, arrays, optionals and maps."
                  .formatted(value.getClass().getName()));
    };
  }

  /** Returns the members of a value of this kind, in order. */
  List<? extends @Nullable Object> children(Object value);

  /** Makes a value of this kind. It may keep the list. */
  Object build(List<@Nullable Object> children);

  /** Returns a member's name in a path. */
  default Object key(int position) {
    return position;
  }

  /** Returns a phrase for a message. */
  String describe(int size);

  /** Any list. It comes back as an {@link ArrayList}. */
  record OfList() implements Container {
    @Override
    public List<?> children(Object value) {
      return (List<?>) value;
    }

    @Override
    public Object build(List<@Nullable Object> children) {
      return children;
    }

    @Override
    public String describe(int size) {
      return "a list of " + size;
    }
  }

  /**
   * An array of objects.
   *
   * @param component their type
   */
  record OfArray(Class<?> component) implements Container {
    @Override
    public List<?> children(Object value) {
      return Arrays.asList((Object[]) value);
    }

    @Override
    public Object build(List<@Nullable Object> children) {
      return children.toArray((Object[]) Array.newInstance(component, 0));
    }

    @Override
    public String describe(int size) {
      return "a " + component.getSimpleName() + "[" + size + "]";
    }
  }

  /** An optional, with one member or none. */
  record OfOptional() implements Container {
    @Override
    public List<?> children(Object value) {
      return ((Optional<?>) value).stream().toList();
    }

    @Override
    public Object build(List<@Nullable Object> children) {
      return Optional.ofNullable(children.isEmpty() ? null : children.getFirst());
    }

    @Override
    public Object key(int position) {
      return "value";
    }

    @Override
    public String describe(int size) {
      return size == 0 ? "an empty optional" : "a present optional";
    }
  }

  /** A map, by sorted key. It comes back as a {@link TreeMap} if sorted, else in linked order. */
  final class OfMap implements Container {
    private final List<Object> keys;
    private final boolean sorted;
    private final @Nullable Comparator<Object> order;

    private OfMap(List<Object> keys, boolean sorted, @Nullable Comparator<Object> order) {
      this.keys = keys;
      this.sorted = sorted;
      this.order = order;
    }

    @SuppressWarnings("unchecked")
    static OfMap of(Map<?, ?> map) {
      List<Object> keys = new ArrayList<>(map.keySet());
      if (map instanceof SortedMap<?, ?> sorted) {
        if (keys.stream().allMatch(Comparable.class::isInstance)) {
          keys.sort(null);
        }
        return new OfMap(keys, true, (Comparator<Object>) sorted.comparator());
      }
      if (!keys.stream().allMatch(key -> key instanceof Comparable && sameKind(key, keys.get(0)))) {
        throw new IllegalArgumentException(
            "the keys " + keys + " cannot be sorted. Use keys of one comparable type.");
      }
      keys.sort(null);
      return new OfMap(keys, false, null);
    }

    private static boolean sameKind(Object a, Object b) {
      return (a instanceof Enum<?> x && b instanceof Enum<?> y)
          ? x.getDeclaringClass() == y.getDeclaringClass()
          : a.getClass().isInstance(b);
    }

    @Override
    public List<?> children(Object value) {
      return keys.stream().map(((Map<?, ?>) value)::get).toList();
    }

    @Override
    public Object build(List<@Nullable Object> children) {
      Map<Object, @Nullable Object> map = sorted ? new TreeMap<>(order) : new LinkedHashMap<>();
      for (int i = 0; i < keys.size(); i++) {
        map.put(keys.get(i), children.get(i));
      }
      return map;
    }

    @Override
    public Object key(int position) {
      return keys.get(position);
    }

    @Override
    public String describe(int size) {
      return "a map with the keys " + keys;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof OfMap that && keys.equals(that.keys);
    }

    @Override
    public int hashCode() {
      return keys.hashCode();
    }
  }
}
