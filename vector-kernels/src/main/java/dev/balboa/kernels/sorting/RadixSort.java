package dev.balboa.kernels.sorting;

import dev.balboa.kernels.Operand;
import dev.balboa.kernels.ReductionKernel;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts one line of longs. While a range is too large for the cache, the workers deal it out into
 * buckets by its most significant digit. Then each sorts some buckets with an {@link ArraySorter}.
 */
final class RadixSort {
  /** From so many keys on, a range does not fit the level 2 cache. */
  private static final int LARGE = 1 << 15;

  private static final int MOST_BITS = 16;
  private static final int FEWEST_BITS = 8;

  /** A digit is chosen on so many keys, so that they take at most half as many of its values. */
  private static final int SAMPLE = 1024;

  private static final double NANOS_PER_KEY = 5;

  private static final ReductionKernel LEAST = extreme(Expr::min, Long.MAX_VALUE);
  private static final ReductionKernel MOST = extreme(Expr::max, Long.MIN_VALUE);

  private final long keys;
  private final long spare;
  private final int @Nullable [] ranks;

  /**
   * Describes a line.
   *
   * @param spare room for as many keys again
   * @param ranks in ascending order, the only places that must get their final keys; null for all
   */
  RadixSort(long keys, long spare, int @Nullable [] ranks) {
    this.keys = keys;
    this.spare = spare;
    this.ranks = ranks;
  }

  private static ReductionKernel extreme(BinaryOperator<Expr> combine, long identity) {
    return ReductionKernel.of(
        "extreme", List.of(Element.INT64), Element.INT64, List::getFirst, combine, identity);
  }

  /** Sorts a range of the line, with a sorter of this thread's. */
  void sort(int start, int end, ArraySorter sorter) {
    sort(keys, start, end, sorter);
  }

  /** Sorts a range that now lies in one of the two buffers, and leaves it among the keys. */
  private void sort(long from, int start, int end, ArraySorter sorter) {
    if (!isWanted(start, end)) {
      bringHome(from, start, end);
    } else if (end - start < LARGE) {
      sorter.sort(at(from, start), at(keys, start), end - start);
    } else {
      sortLarge(from, start, end, sorter);
    }
  }

  private void sortLarge(long from, int start, int end, ArraySorter sorter) {
    Digit digit = digitFor(at(from, start), end - start);
    if (digit.values() == 1) {
      bringHome(from, start, end);
      return;
    }
    int parts = Math.min(Workers.count(), (end - start) / (LARGE / 2));
    IntUnaryOperator edge = part -> start + (int) ((long) (end - start) * part / parts);
    int[][] places = new int[parts][];
    forEachPart(
        parts,
        part ->
            places[part] = count(from, edge.applyAsInt(part), edge.applyAsInt(part + 1), digit));
    toPlaces(places, start);
    long to = from == keys ? spare : keys;
    forEachPart(
        parts,
        part ->
            scatter(
                from, edge.applyAsInt(part), edge.applyAsInt(part + 1), digit, places[part], to));
    if (digit.shift() == 0) {
      bringHome(to, start, end);
    } else {
      sortBuckets(to, start, places[parts - 1], sorter);
    }
  }

  private static void forEachPart(int parts, IntConsumer task) {
    Workers.split(
        parts, LARGE, (first, last) -> IntStream.range((int) first, (int) last).forEach(task));
  }

  /**
   * Each worker takes the buckets that start in its share of the keys. Huge ones are shared anew.
   */
  private void sortBuckets(long from, int start, int[] ends, ArraySorter sorter) {
    int length = ends[ends.length - 1] - start;
    int huge = Math.max(LARGE, length / 8);
    Workers.split(
        length,
        NANOS_PER_KEY,
        (low, high) -> {
          try (ArraySorter own = ArraySorter.open(0)) {
            for (int value = 0, first = start;
                value < ends.length && first - start < high;
                first = ends[value++]) {
              if (first - start >= low && ends[value] > first && ends[value] - first <= huge) {
                sort(from, first, ends[value], own);
              }
            }
          }
        });
    for (int value = 0, first = start; value < ends.length; first = ends[value++]) {
      if (ends[value] - first > huge) {
        sort(from, first, ends[value], sorter);
      }
    }
  }

  /**
   * Floats crowd into a few exponents, and need a long digit to be parted. Even keys need a short
   * one, or they would be written to more places at once than the cache has lines for.
   */
  private static Digit digitFor(long range, int count) {
    long least = total(LEAST, range, count);
    long most = total(MOST, range, count);
    Digit fine = Digit.of(least, most, MOST_BITS);
    int[] sample =
        IntStream.range(0, SAMPLE)
            .map(i -> fine.in(Memory.getLong(at(range, count / SAMPLE * i))))
            .sorted()
            .toArray();
    int dropped = 0;
    while (dropped < MOST_BITS - FEWEST_BITS && distinct(sample, dropped) > SAMPLE / 2) {
      dropped++;
    }
    return Digit.of(least, most, MOST_BITS - dropped);
  }

  private static int distinct(int[] sorted, int droppedBits) {
    int count = 1;
    for (int i = 1; i < sorted.length; i++) {
      count += Math.min((sorted[i] ^ sorted[i - 1]) >> droppedBits, 1);
    }
    return count;
  }

  private static long total(ReductionKernel kernel, long range, int count) {
    try (Scratch scratch = Scratch.open()) {
      long[] sizes = {count};
      long result = scratch.allocate(Long.BYTES);
      kernel.run(sizes, new boolean[] {true}, result, Operand.dense(range, sizes, Long.BYTES));
      return Memory.getLong(result);
    }
  }

  private static int[] count(long from, int start, int end, Digit digit) {
    int[] counts = new int[digit.values()];
    for (int i = start; i < end; i++) {
      counts[digit.in(Memory.getLong(at(from, i)))]++;
    }
    return counts;
  }

  /** Turns each part's counts into the places where its keys start. */
  private static void toPlaces(int[][] counts, int start) {
    for (int value = 0, place = start; value < counts[0].length; value++) {
      for (int[] part : counts) {
        int count = part[value];
        part[value] = place;
        place += count;
      }
    }
  }

  /** Moves each key to its digit's next place, which leaves the places at the buckets' ends. */
  private static void scatter(long from, int start, int end, Digit digit, int[] places, long to) {
    for (int i = start; i < end; i++) {
      long key = Memory.getLong(at(from, i));
      Memory.setLong(at(to, places[digit.in(key)]++), key);
    }
  }

  private void bringHome(long from, int start, int end) {
    if (from != keys) {
      Memory.copy(at(from, start), at(keys, start), (long) (end - start) * Long.BYTES);
    }
  }

  private boolean isWanted(int start, int end) {
    if (ranks == null) {
      return true;
    }
    int found = Arrays.binarySearch(ranks, start);
    return found >= 0 || (-found - 1 < ranks.length && ranks[-found - 1] < end);
  }

  private static long at(long buffer, int position) {
    return buffer + (long) position * Long.BYTES;
  }
}
