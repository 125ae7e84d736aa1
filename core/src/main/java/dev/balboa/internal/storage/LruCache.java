package dev.balboa.internal.storage;

import java.util.LinkedHashMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the values of the most recently used keys. Threads may share it.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class LruCache<K, V> {
  private final int capacity;
  private final long mostWeight;
  private final ToLongFunction<K> weigher;

  // Guarded by this.
  private final LinkedHashMap<K, V> values =
      new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
  private long weight;

  /** Makes a cache of at most so many entries. */
  public LruCache(int capacity) {
    this(capacity, 0, _ -> 0);
  }

  /** Also bounds the entries' total weight. The newest entry stays, however heavy it is. */
  public LruCache(int capacity, long mostWeight, ToLongFunction<K> weigher) {
    this.capacity = capacity;
    this.mostWeight = mostWeight;
    this.weigher = weigher;
  }

  /** Returns a key's value, or null if it has none. */
  public synchronized @Nullable V get(K key) {
    return values.get(key);
  }

  /** Adds a value and returns it. If the key has one already, that stays and is returned. */
  public synchronized V add(K key, V value) {
    V earlier = values.putIfAbsent(key, value);
    if (earlier != null) {
      return earlier;
    }
    weight += weigher.applyAsLong(key);
    while (values.size() > capacity || (weight > mostWeight && values.size() > 1)) {
      weight -= weigher.applyAsLong(values.pollFirstEntry().getKey());
    }
    return value;
  }

  /**
   * Returns a key's value, making it if need be. That happens outside the lock, so two threads may
   * both make one, and then both get the same.
   */
  public V computeIfAbsent(K key, Function<K, V> maker) {
    V value = get(key);
    return value != null ? value : add(key, maker.apply(key));
  }
}
