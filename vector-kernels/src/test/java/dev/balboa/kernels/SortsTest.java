package dev.balboa.kernels;

import static dev.balboa.kernels.formula.Element.INT64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.kernels.sorting.Searches;
import dev.balboa.kernels.sorting.Sorts;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the sorts against the JDK's, on keys of the kinds that trouble a radix sort. */
@Tag("kernels")
class SortsTest {
  private final Arena arena = Arena.ofConfined();
  private final Random random = new Random(3);

  @AfterEach
  void free() {
    arena.close();
  }

  private List<LongUnaryOperator> kinds() {
    return List.of(
        _ -> random.nextLong(),
        _ -> Double.doubleToRawLongBits(random.nextGaussian()),
        _ -> random.nextInt(7),
        _ -> random.nextLong() >> random.nextInt(64),
        i -> i % 1000 == 0 ? Long.MIN_VALUE + i / 1000 % 2 * -1 : (5L << 40) + random.nextInt(300),
        i -> -i,
        _ -> 4);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 0",
    "3, 1",
    "2, 24",
    "5, 25",
    "70, 2",
    "33, 37",
    "17, 256",
    "16, 1025",
    "2, 5000",
    "1, 70001"
  })
  void sortsAndRanksStably(int lines, int length) {
    for (LongUnaryOperator kind : kinds()) {
      Buffer keys = Buffer.ofBits(arena, INT64, (long) lines * length, kind);
      Buffer sorted = Buffer.ofBits(arena, INT64, keys.count(), keys::bits);
      Buffer order = Buffer.dirty(arena, INT64, keys.count());
      Buffer spare = Buffer.dirty(arena, INT64, keys.count());
      new Sorts(lines, length, 0).sort(Long.BYTES, sorted.address(), spare.address(), _ -> null);
      new Sorts(lines, length, 52)
          .argsort(order.address(), keys.address(), true, spare.address(), Sorts.ALL_RANKS);
      for (long first = 0; first < keys.count(); first += length) {
        long[] line = read(keys, first, length);
        long[] stable =
            IntStream.range(0, length)
                .boxed()
                .sorted(Comparator.comparingLong(i -> line[i]))
                .mapToLong(i -> i)
                .toArray();
        assertArrayEquals(stable, read(order, first, length));
        Arrays.sort(line);
        assertArrayEquals(line, read(sorted, first, length));
      }
    }
  }

  @Test
  void selectsTheWantedRanks() {
    int[] ranks = {0, 33_333, 33_334, 69_999};
    for (LongUnaryOperator kind : kinds()) {
      Buffer keys = Buffer.ofBits(arena, INT64, 70_000, kind);
      long[] line = read(keys, 0, 70_000);
      new Sorts(1, line.length, 0)
          .sort(
              Long.BYTES,
              keys.address(),
              Buffer.dirty(arena, INT64, line.length).address(),
              _ -> ranks);
      Arrays.sort(line);
      for (int rank : ranks) {
        assertEquals(line[rank], keys.bits(rank));
      }
    }
  }

  @Test
  void searchesCountWhatLiesBefore() {
    for (LongUnaryOperator kind : kinds()) {
      long[] line = LongStream.range(0, 77).map(kind).sorted().toArray();
      Buffer sorted = Buffer.ofBits(arena, INT64, line.length, i -> line[(int) i]);
      Buffer keys =
          Buffer.ofBits(arena, INT64, 300, i -> i < 77 ? line[(int) i] : kind.applyAsLong(i));
      Buffer found = Buffer.dirty(arena, INT64, keys.count());
      for (boolean orEqual : new boolean[] {false, true}) {
        Searches.search(
            1,
            keys.count(),
            found.address(),
            keys.address(),
            line.length,
            sorted.address(),
            orEqual);
        for (long i = 0; i < keys.count(); i++) {
          long key = keys.bits(i);
          assertEquals(
              Arrays.stream(line).filter(k -> k < key || (orEqual && k == key)).count(),
              found.bits(i));
        }
      }
    }
  }

  private static long[] read(Buffer buffer, long first, int count) {
    return LongStream.range(first, first + count).map(buffer::bits).toArray();
  }
}
