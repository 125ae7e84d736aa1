package dev.balboa.internal.cpu;

import dev.balboa.internal.tensor.Dense;

/**
 * Element-wise work on the result of a product or convolution, done in place by the thread that has
 * just computed a block of it. The result counts as a matrix, with its last axis as the columns.
 *
 * <p>It stands in for oneDNN's post-ops, whose relu turns NaN into 0.
 */
@FunctionalInterface
public interface Epilogue {
  /** Leaves the result as it is. */
  Epilogue NONE = (_, _, _, _) -> {};

  /** An op that can take an epilogue. */
  interface Host {
    /** Computes a float32 or float64 result, and applies the epilogue to each element once. */
    void runInto(Dense result, Dense[] inputs, Epilogue epilogue);
  }

  /** Finishes a block, whose first element lies at an address and in a column of the result. */
  void finish(long address, long rows, long column, long columns);
}
