package dev.balboa.kernels.codegen;

/**
 * A vector map that stops before a vector with a rare lane, and goes on once the scalar twin has
 * done that vector. A call from within the loop would cost every other vector its registers.
 *
 * @param vector the loop, which always stops at a depth of 1, and never at one of -1
 * @param twin the scalar twin
 * @param lanes the elements in a vector
 */
record ResumedLoop(Loop vector, Loop twin, int lanes) implements Loop {
  /** Where the loop notes the position at which it stopped. No map uses that stride. */
  static final int STOP = DEPTH;

  private static final long FINISHED = -1;

  /** The most vectors that the twin takes in a row, where rare lanes turn out to be common. */
  private static final int MOST_SKIPPED = 16;

  @Override
  public void run(long[] operands, int rows, int columns, int depth) {
    if (depth > 0) {
      // A rehearsal must go both ways, or the first stop would throw the compiled code away.
      if (rows > 0) {
        vector.run(operands, rows, columns, -1);
      }
      vector.run(operands, rows, columns, 1);
      return;
    }
    long stop = attempt(operands, rows, columns);
    for (long row = stop / columns; stop != FINISHED && row < rows; row++) {
      finishRow(operands, row, (int) Math.max(0, stop - row * columns), columns);
    }
  }

  private long attempt(long[] operands, int rows, int columns) {
    operands[STOP] = FINISHED;
    vector.run(operands, rows, columns, 0);
    return operands[STOP];
  }

  private void finishRow(long[] tile, long row, int first, int columns) {
    long[] operands = tile.clone();
    advance(operands, ROW, row);
    advance(operands, COLUMN, first);
    int skipped = 1;
    for (int left = columns - first; left > 0; ) {
      long stop = attempt(operands, 1, left);
      if (stop == FINISHED) {
        return;
      }
      skipped = stop == 0 ? Math.min(2 * skipped, MOST_SKIPPED) : 1;
      int scalar = (int) Math.min(left - stop, (long) skipped * lanes);
      advance(operands, COLUMN, stop);
      twin.run(operands, 1, scalar, 0);
      advance(operands, COLUMN, scalar);
      left -= (int) stop + scalar;
    }
  }

  private static void advance(long[] operands, int stride, long steps) {
    for (int at = 0; at < operands.length; at += FIELDS) {
      operands[at + ADDRESS] += steps * operands[at + stride];
    }
  }
}
