package dev.balboa.kernels.codegen;

/**
 * A generated loop over a tile of rows and columns.
 *
 * <p>Each operand has {@link #FIELDS} entries in one array: its address and its three strides, in
 * bytes. The outputs come first.
 */
public interface Loop {
  /** Where an operand's address is. */
  int ADDRESS = 0;

  /** Where an operand's stride between columns is. */
  int COLUMN = 1;

  /** Where an operand's stride between rows is. */
  int ROW = 2;

  /** Where an operand's stride along the folded axis is. */
  int DEPTH = 3;

  /** How many entries an operand has. */
  int FIELDS = 4;

  /** Runs the loop. Those that fold nothing ignore the depth. */
  void run(long[] operands, int rows, int columns, int depth);
}
