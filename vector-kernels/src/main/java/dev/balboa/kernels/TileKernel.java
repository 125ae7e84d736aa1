package dev.balboa.kernels;

import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;

/**
 * A kernel that applies a codelet to a tile, with little to set up. Algorithms that take several
 * steps over a tile in the cache are made of these.
 */
public final class TileKernel {
  private static final int PIECE = 1024;

  private final Twins loops;

  private TileKernel(Twins loops) {
    this.loops = loops;
  }

  /** Makes a kernel. Its loops are generated on first use, so keep it. */
  public static TileKernel of(String name, Codelet codelet) {
    return new TileKernel(Twins.map(name, codelet));
  }

  /**
   * Computes the outputs, which are the first operands, from the others, on this thread. An input
   * may be an output itself, but must not overlap one otherwise.
   */
  public void run(int rows, int columns, Matrix... operands) {
    if (rows > 0) {
      loops.run(Matrix.tile(operands), rows, columns, 0);
    }
  }

  /**
   * Computes one long row, on the workers. Its outputs must be dense, and its inputs may have any
   * strides.
   */
  public void runLine(long length, Matrix... operands) {
    Workers.split(
        Math.ceilDiv(length, PIECE),
        PIECE * loops.nanos(),
        (start, end) -> {
          for (long first = start * PIECE; first < end * PIECE; first += PIECE) {
            runPiece((int) Math.min(PIECE, length - first), first, operands);
          }
        });
  }

  private void runPiece(int length, long first, Matrix[] operands) {
    long[] tile = Matrix.tile(operands);
    try (Scratch scratch = Scratch.open()) {
      for (int i = 0; i < operands.length; i++) {
        Matrix piece = operands[i].from(0, first);
        boolean suits = loops.suits(i, piece.columnStride()) || length < loops.lanes();
        (suits ? piece : TileCopy.of(loops.size(i)).gather(1, length, piece, scratch))
            .describe(tile, i);
      }
      loops.run(tile, 1, length, 0);
    }
  }
}
