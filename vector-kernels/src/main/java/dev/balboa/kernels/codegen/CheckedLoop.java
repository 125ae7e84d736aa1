package dev.balboa.kernels.codegen;

import dev.balboa.kernels.machine.Bounds;

/**
 * A generated loop in checked mode. Its addresses are linear in its counters, so the two ends of
 * each operand's reach stand for every access, and the loop stays the one that users run.
 *
 * @param loop the loop
 * @param check checks what a call is about to touch
 */
record CheckedLoop(Loop loop, Loop check) implements Loop {
  /** Returns the loop, behind its check if checked mode is on. */
  static Loop of(Loop loop, Loop check) {
    return Bounds.CHECKED ? new CheckedLoop(loop, check) : loop;
  }

  @Override
  public void run(long[] operands, int rows, int columns, int depth) {
    if (rows > 0) {
      check.run(operands, rows, columns, depth);
    }
    loop.run(operands, rows, columns, depth);
  }

  /** Checks elements of some size that lie along axes, each given as a count and then a stride. */
  static void checkReach(long address, int size, long... axes) {
    long low = 0;
    long high = size;
    for (int i = 0; i < axes.length; i += 2) {
      if (axes[i] <= 0) {
        return;
      }
      long reach = Math.multiplyExact(axes[i] - 1, axes[i + 1]);
      low += Math.min(reach, 0);
      high += Math.max(reach, 0);
    }
    Bounds.check(address + low, high - low);
  }
}
