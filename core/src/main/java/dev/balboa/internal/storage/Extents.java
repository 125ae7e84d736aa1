package dev.balboa.internal.storage;

import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Free ranges of addresses, which join their neighbours. Not thread-safe. */
final class Extents {
  /** A range of addresses. They are ordered by size, and then by address. */
  record Extent(long address, long bytes) implements Comparable<Extent> {
    @Override
    public int compareTo(Extent other) {
      return bytes != other.bytes
          ? Long.compare(bytes, other.bytes)
          : Long.compare(address, other.address);
    }

    long end() {
      return address + bytes;
    }
  }

  private final NavigableMap<Long, Extent> byAddress = new TreeMap<>();
  private final NavigableSet<Extent> bySize = new TreeSet<>();
  private final Set<Long> borders;
  private long bytes;

  /** Takes a live view of the addresses across which no two ranges may join. */
  Extents(Set<Long> borders) {
    this.borders = borders;
  }

  long bytes() {
    return bytes;
  }

  /** Adds a range, and returns the one that it has become part of. */
  Extent add(long address, long length) {
    long start = address;
    long end = address + length;
    Map.Entry<Long, Extent> before = byAddress.lowerEntry(start);
    if (before != null && before.getValue().end() == start && !borders.contains(start)) {
      start = remove(before.getValue()).address();
    }
    Extent after = byAddress.get(end);
    if (after != null && !borders.contains(end)) {
      end = remove(after).end();
    }
    return put(new Extent(start, end - start));
  }

  /** Takes the start of the shortest range that is long enough. Returns 0 if there is none. */
  long take(long length) {
    Extent best = bySize.ceiling(new Extent(Long.MIN_VALUE, length));
    if (best == null) {
      return 0;
    }
    remove(best);
    if (best.bytes() > length) {
      put(new Extent(best.address() + length, best.bytes() - length));
    }
    return best.address();
  }

  /** Takes the longest range. There must be one. */
  Extent takeLongest() {
    return remove(bySize.last());
  }

  /** Takes a range that is here as a whole. */
  Extent remove(Extent extent) {
    byAddress.remove(extent.address());
    bySize.remove(extent);
    bytes -= extent.bytes();
    return extent;
  }

  private Extent put(Extent extent) {
    byAddress.put(extent.address(), extent);
    bySize.add(extent);
    bytes += extent.bytes();
    return extent;
  }
}
