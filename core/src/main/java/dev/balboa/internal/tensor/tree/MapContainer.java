package dev.balboa.internal.tensor.tree;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SortedMap;
import java.util.Spliterator;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A map, in its own order if it has one, and else by sorted key. It comes back as a {@link TreeMap}
 * if it was sorted, and else as a {@link LinkedHashMap}.
 */
final class MapContainer implements Container {
  private final List<Object> keys;
  private final boolean isOrdered;
  private final boolean isSorted;
  private final @Nullable Comparator<Object> comparator;

  @SuppressWarnings("unchecked")
  private MapContainer(Map<?, ?> map, List<Object> keys, boolean isOrdered) {
    this.keys = keys;
    this.isOrdered = isOrdered;
    this.isSorted = map instanceof SortedMap;
    this.comparator =
        map instanceof SortedMap<?, ?> sorted ? (Comparator<Object>) sorted.comparator() : null;
  }

  static MapContainer of(Map<?, ?> map) {
    List<Object> keys = new ArrayList<>(map.keySet());
    // Only its spliterator shows that a read-only view or an immutable map has an order.
    boolean isOrdered =
        map instanceof SequencedMap
            || map.keySet().spliterator().hasCharacteristics(Spliterator.ORDERED);
    if (!isOrdered) {
      sort(keys);
    }
    return new MapContainer(map, keys, isOrdered);
  }

  private static void sort(List<Object> keys) {
    if (!keys.stream().allMatch(key -> key instanceof Comparable && sameKind(key, keys.get(0)))) {
      throw new IllegalArgumentException(
          "the keys %s cannot be sorted. Use keys of one comparable type, or a LinkedHashMap."
              .formatted(keys));
    }
    keys.sort(null);
  }

  private static boolean sameKind(Object a, Object b) {
    return (a instanceof Enum<?> x && b instanceof Enum<?> y)
        ? x.getDeclaringClass() == y.getDeclaringClass()
        : a.getClass().isInstance(b);
  }

  List<Object> keys() {
    return keys;
  }

  /** Returns whether the order of the keys is the map's own. */
  boolean isOrdered() {
    return isOrdered;
  }

  @Override
  public List<?> children(Object value) {
    Map<?, ?> map = (Map<?, ?>) value;
    return isOrdered ? new ArrayList<>(map.values()) : keys.stream().map(map::get).toList();
  }

  @Override
  public Object build(List<@Nullable Object> children) {
    Map<Object, @Nullable Object> map =
        isSorted ? new TreeMap<>(comparator) : new LinkedHashMap<>();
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
    return other instanceof MapContainer that && keys.equals(that.keys);
  }

  @Override
  public int hashCode() {
    return keys.hashCode();
  }
}
