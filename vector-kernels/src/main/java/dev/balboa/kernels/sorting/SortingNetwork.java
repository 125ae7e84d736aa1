package dev.balboa.kernels.sorting;

import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.TileCopy;
import dev.balboa.kernels.TileKernel;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;
import java.util.List;

/**
 * Sorts many short lines at once, by Batcher's merge exchange. Which pairs it compares does not
 * depend on the keys, so vectors can run across the lines.
 */
final class SortingNetwork {
  /** The comparisons grow as {@code n log^2 n}, and from here on a radix sort is quicker. */
  static final int LONGEST = 2048;

  /** Fewer lines would not fill the vectors. */
  static final int FEWEST_LINES = 16;

  private static final int TILE_BYTES = 32 << 10;
  private static final TileKernel INTS = exchange(Element.INT32);
  private static final TileKernel LONGS = exchange(Element.INT64);

  private SortingNetwork() {}

  private static TileKernel exchange(Element type) {
    return TileKernel.of(
        "exchange",
        Codelet.of(
            List.of(type, type),
            type,
            x -> List.of(x.get(0).min(x.get(1)), x.get(0).max(x.get(1)))));
  }

  /** Sorts dense lines of ints or longs in place, on the workers. */
  static void sort(int size, long lines, int length, long keys) {
    int width = Math.max(128 / size, Integer.highestOneBit(TILE_BYTES / size / length));
    Matrix all = new Matrix(keys, (long) length * size, size);
    Workers.split(
        Math.ceilDiv(lines, width),
        0.4 * size * width * length,
        (start, end) -> {
          try (Scratch scratch = Scratch.open()) {
            long tile = scratch.allocate((long) length * width * size);
            for (long first = start * width; first < end * width; first += width) {
              int count = (int) Math.min(width, lines - first);
              Matrix across = new Matrix(tile, (long) count * size, size);
              TileCopy.of(size).copy(length, count, across, all.from(first, 0).transposed());
              sortColumns(length, count, across);
              TileCopy.of(size).copy(count, length, all.from(first, 0), across.transposed());
            }
          }
        });
  }

  /** The letters are those of Algorithm 5.2.2M in Knuth's third volume. */
  private static void sortColumns(int length, int width, Matrix tile) {
    int top = Integer.highestOneBit(length - 1);
    for (int p = top; p > 0; p /= 2) {
      exchangeRuns(tile, width, p, length - p, p);
      for (int q = top; q > p; q /= 2) {
        exchangeRuns(tile.from(p, 0), width, p, length - q, q - p);
      }
    }
  }

  /** Orders each row below a limit, in every other run of rows, with the one so far further on. */
  private static void exchangeRuns(Matrix tile, int width, int run, int limit, int distance) {
    TileKernel kernel = tile.columnStride() == Integer.BYTES ? INTS : LONGS;
    Matrix low = new Matrix(tile.address(), 2L * run * tile.rowStride(), tile.columnStride());
    Matrix high = low.from(0, (long) distance * width);
    int whole = (limit + run) / (2 * run);
    kernel.run(whole, run * width, low, high, low, high);
    int rest = limit - whole * 2 * run;
    if (rest > 0) {
      Matrix lastLow = low.from(whole, 0);
      Matrix lastHigh = high.from(whole, 0);
      kernel.run(1, rest * width, lastLow, lastHigh, lastLow, lastHigh);
    }
  }
}
