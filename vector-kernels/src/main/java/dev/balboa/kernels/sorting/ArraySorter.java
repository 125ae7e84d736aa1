package dev.balboa.kernels.sorting;

import dev.balboa.kernels.machine.Memory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Sorts longs that fit the cache, from the most significant digit down. A digit starts at the
 * highest bit in which a range's keys differ, and has about as many values as the range has keys.
 * So one pass leaves most keys next to their places. One thread uses it, for range after range.
 */
final class ArraySorter implements AutoCloseable {
  /** A range of up to so many keys is sorted by insertion. */
  private static final int FEW = 24;

  private static final int MOST_BITS = 14;

  private static final int DOUBLE_FRACTION = 52;

  /** New arrays would take longer to fill than a short line takes to sort. */
  private static final Queue<Reference<ArraySorter>> IDLE = new ConcurrentLinkedQueue<>();

  private final Reference<ArraySorter> weakly = new WeakReference<>(this);
  private int fractionBits;
  private long[] keys = {};
  private long[] spare = {};
  private int[] places = {};

  private int[] digits = {};

  private ArraySorter() {}

  /**
   * Returns a sorter that no one else has until it is closed, for keys of some {@link
   * Sorts#fractionBits}.
   */
  static ArraySorter open(int fractionBits) {
    Reference<ArraySorter> kept = IDLE.poll();
    ArraySorter idle = kept == null ? null : kept.get();
    ArraySorter sorter = idle == null ? new ArraySorter() : idle;
    sorter.fractionBits = fractionBits;
    return sorter;
  }

  @Override
  public void close() {
    IDLE.add(weakly);
  }

  /** Sorts so many keys from one address to another, which may be the same. */
  void sort(long from, long to, int count) {
    if (keys.length < count) {
      keys = new long[Math.max(count, 2 * keys.length)];
      spare = new long[keys.length];
      digits = new int[keys.length];
      places = new int[Math.min(2 * keys.length, 1 << MOST_BITS)];
    }
    Memory.copy(from, keys, count);
    if (count <= FEW) {
      insert(keys, 0, count);
    } else {
      sort(0, count, places, fractionBits > 0);
    }
    Memory.copy(keys, to, count);
  }

  private void sort(int start, int end, int[] ends, boolean byValue) {
    int bits = Math.min(Integer.SIZE - Integer.numberOfLeadingZeros(end - start), MOST_BITS);
    Digit digit = digitOf(keys, start, end, bits);
    if (digit.values() == 1) {
      return;
    }
    if (byValue && spreadByValue(start, end, digit, 1 << bits)) {
      Arrays.fill(ends, 0, 1 << bits, 0);
      count(digits, start, end, ends);
      int largest = toPlaces(ends, 1 << bits, start);
      scatter(keys, start, end, digits, ends, spare);
      sortBuckets(start, ends, 1 << bits, largest, true);
    } else {
      Arrays.fill(ends, 0, digit.values(), 0);
      count(keys, start, end, digit, ends);
      int largest = toPlaces(ends, digit.values(), start);
      scatter(keys, start, end, digit, ends, spare);
      sortBuckets(start, ends, digit.values(), largest, digit.shift() > 0);
    }
  }

  /** Keys move only within their buckets, so one insertion takes all small neighbours at once. */
  private void sortBuckets(int start, int[] ends, int buckets, int largest, boolean mayDiffer) {
    int pending = start;
    for (int value = 0, first = start; largest > FEW && value < buckets; first = ends[value++]) {
      int size = ends[value] - first;
      if (size > FEW) {
        insert(spare, pending, first);
        System.arraycopy(spare, first, keys, first, size);
        if (mayDiffer) {
          sort(first, ends[value], new int[Math.min(2 * size, 1 << MOST_BITS)], false);
        }
        pending = ends[value];
      }
    }
    insert(spare, pending, ends[buckets - 1]);
  }

  /**
   * Gives each key one of so many buckets of equal width in value, or returns false if that would
   * gain nothing. By their leading bits, floats would crowd into the buckets of a few exponents.
   */
  private boolean spreadByValue(int start, int end, Digit digit, int buckets) {
    int left = Math.max(0, DOUBLE_FRACTION - fractionBits);
    int right = Math.max(0, fractionBits - DOUBLE_FRACTION);
    double least = valueOf(digit.least() << left >> right);
    double scale = (buckets - 1) / (valueOf(digit.most() << left >> right) - least);
    if (((digit.most() - digit.least()) >>> fractionBits) < 2
        || !(scale > 0 && Double.isFinite(scale))) {
      return false;
    }
    for (int i = start; i < end; i++) {
      // Adding 2^52 leaves the rounded number in the low bits.
      digits[i] =
          (int)
              Double.doubleToRawLongBits(
                  (valueOf(keys[i] << left >> right) - least) * scale + 0x1p52);
    }
    return true;
  }

  private static double valueOf(long key) {
    return Double.longBitsToDouble(key ^ (key >> 63 >>> 1));
  }

  private static void count(int[] digits, int start, int end, int[] counts) {
    for (int i = start; i < end; i++) {
      counts[digits[i]]++;
    }
  }

  private static void scatter(
      long[] from, int start, int end, int[] digits, int[] places, long[] to) {
    for (int i = start; i < end; i++) {
      to[places[digits[i]]++] = from[i];
    }
  }

  private static Digit digitOf(long[] keys, int start, int end, int bits) {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (int i = start; i < end; i++) {
      least = Math.min(least, keys[i]);
      most = Math.max(most, keys[i]);
    }
    return Digit.of(least, most, bits);
  }

  private static void count(long[] keys, int start, int end, Digit digit, int[] counts) {
    for (int i = start; i < end; i++) {
      counts[digit.in(keys[i])]++;
    }
  }

  /** Turns counts into the places where their keys start, and returns the largest count. */
  private static int toPlaces(int[] counts, int values, int start) {
    int largest = 0;
    for (int value = 0, place = start; value < values; value++) {
      int count = counts[value];
      counts[value] = place;
      place += count;
      largest = Math.max(largest, count);
    }
    return largest;
  }

  /** Moves each key to its digit's next place, which leaves the places at the buckets' ends. */
  private static void scatter(
      long[] from, int start, int end, Digit digit, int[] places, long[] to) {
    for (int i = start; i < end; i++) {
      to[places[digit.in(from[i])]++] = from[i];
    }
  }

  /**
   * Sorts by insertion into the keys. The last two are kept in registers and ordered without a
   * branch, since after a pass most keys are no further than that from their places.
   */
  private void insert(long[] from, int start, int end) {
    long[] to = keys;
    if (end - start < 2) {
      System.arraycopy(from, start, to, start, end - start);
      return;
    }
    long last = Math.max(from[start], from[start + 1]);
    long before = Math.min(from[start], from[start + 1]);
    long placed = Long.MIN_VALUE;
    for (int i = start + 2; i < end; i++) {
      long key = from[i];
      long leaving = Math.min(before, key);
      before = Math.max(before, Math.min(last, key));
      last = Math.max(last, key);
      to[i - 2] = leaving;
      if (leaving < placed) {
        sink(to, start, i - 2);
      }
      placed = Math.max(placed, leaving);
    }
    to[end - 2] = before;
    to[end - 1] = last;
  }

  private static void sink(long[] keys, int start, int position) {
    long key = keys[position];
    int place = position;
    for (; place > start && keys[place - 1] > key; place--) {
      keys[place] = keys[place - 1];
    }
    keys[place] = key;
  }
}
