package dev.balboa.internal.cpu.matmul;

import dev.balboa.DType;
import dev.balboa.kernels.machine.Workers;

/**
 * How a product's result is divided into parts for the workers. Each part packs its own copies of
 * the operands, so parts are square, and large unless that would leave too few.
 *
 * @param height the rows of a part
 * @param width its columns
 * @param down how many parts lie below one another
 * @param across how many lie side by side
 */
record Grid(long height, long width, long down, long across) {
  /** Below this, each thread's own packing of the shared operand eats what a second core gains. */
  static final double LEAST_SHARED_NANOS = 20_000;

  /** Parts start at multiples of this, which whole tiles of every kernel fill. */
  private static final int STEP = 16;

  /** Packing takes a twenty-fifth of the time of a square part with this side. */
  private static final long LARGE = 256;

  /** Parts of half that side are made only to have so many. */
  private static final int ENOUGH = 8;

  private static final int MOST = 256;

  static Grid of(Gemm product) {
    Grid grid = new Grid(product.m(), product.n(), 1, 1);
    while (grid.isWorthHalving(product.nanos() / grid.count()) && !grid.sufficesFor(product)) {
      long height =
          grid.height >= grid.width ? Math.ceilDiv(grid.height, 2 * STEP) * STEP : grid.height;
      long width =
          grid.height >= grid.width ? grid.width : Math.ceilDiv(grid.width, 2 * STEP) * STEP;
      grid =
          new Grid(
              height, width, Math.ceilDiv(product.m(), height), Math.ceilDiv(product.n(), width));
    }
    return grid;
  }

  long count() {
    return down * across;
  }

  /**
   * Returns whether halving can stop early. Doubles take longer to pack, so their parts may be
   * twice as large, if each worker still gets two. That is only for our own kernel: a library
   * rounds by a part's sizes, which must then not depend on the thread count.
   */
  private boolean sufficesFor(Gemm product) {
    return product.type() == DType.FLOAT64
        && !Dgemm.SUITS_PROCESSOR
        && count() >= 2L * Workers.count()
        && Math.max(height, width) < 4 * LARGE - STEP;
  }

  private boolean isWorthHalving(double partNanos) {
    long least = count() == 1 ? STEP + 1 : count() < ENOUGH ? LARGE : 2 * LARGE - STEP;
    return partNanos >= LEAST_SHARED_NANOS * Math.min(count(), 4)
        && count() < MOST
        && Math.max(height, width) >= least;
  }
}
