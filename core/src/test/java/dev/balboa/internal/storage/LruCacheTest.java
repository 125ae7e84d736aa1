package dev.balboa.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LruCacheTest {
  @Test
  void dropsTheLeastRecentlyUsedEntry() {
    LruCache<String, Integer> cache = new LruCache<>(2);
    cache.add("a", 1);
    cache.add("b", 2);
    assertThat(cache.get("a")).isEqualTo(1);
    cache.add("c", 3);
    assertThat(cache.get("b")).isNull();
    assertThat(cache.add("a", 9)).isEqualTo(1);
  }

  @Test
  void boundsTheWeightButKeepsTheNewestEntry() {
    LruCache<Integer, String> cache = new LruCache<>(10, 100, Integer::longValue);
    cache.add(60, "first");
    cache.add(30, "second");
    assertThat(cache.computeIfAbsent(500, _ -> "heavy")).isEqualTo("heavy");
    assertThat(cache.get(500)).isEqualTo("heavy");
    assertThat(cache.get(30)).isNull();
    cache.add(40, "fourth");
    cache.add(50, "fifth");
    assertThat(cache.get(40)).isEqualTo("fourth");
  }
}
