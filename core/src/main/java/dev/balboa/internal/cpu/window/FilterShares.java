package dev.balboa.internal.cpu.window;

import dev.balboa.DType;
import dev.balboa.internal.cpu.ReductionKernels;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.machine.Workers;

/** A float32 filter's gradient as a sum of shares, which the workers compute apart. */
final class FilterShares {
  /** The shares take at most so many elements, if there are more than two. */
  private static final long MOST_ELEMENTS = 1 << 21;

  /** Writes one share. */
  @FunctionalInterface
  interface Share {
    void write(long number, long address);
  }

  private FilterShares() {}

  /** Returns how many shares a filter of so many elements has room for. */
  static long most(long size) {
    return Math.max(2, MOST_ELEMENTS / size);
  }

  /** Writes the sum of so many shares, each of which takes about so long, to a filter of a size. */
  static void sum(Floats filter, long size, long count, double nanos, Share share) {
    if (count == 1) {
      share.write(0, filter.range(0, size));
      return;
    }
    try (Workspace work = new Workspace()) {
      Floats shares = new Floats(DType.FLOAT32, work.temporary(count * size * Float.BYTES));
      Workers.split(
          count,
          nanos,
          (start, end) -> {
            for (long i = start; i < end; i++) {
              share.write(i, shares.range(i * size, size));
            }
          });
      long[] sizes = {count, size};
      ReductionKernels.SUM
          .kernel(DType.FLOAT32, DType.FLOAT32)
          .run(
              sizes,
              new boolean[] {true, false},
              filter.address(),
              Operand.dense(shares.address(), sizes, Float.BYTES));
    }
  }
}
