package dev.balboa.internal.jit;

import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How a step runs on a block of rows.
 *
 * @param kernel runs it, on any thread
 * @param isCut for each input, whether the kernel gets only the block's rows of it
 * @param isSum whether the step's result is the sum of the blocks' results, and not their rows
 */
record RowWise(Kernel kernel, List<Boolean> isCut, boolean isSum) {
  /** Computes a block's result into a dense native place, or returns it as a view of an input. */
  @FunctionalInterface
  interface Kernel {
    Dense run(Dense[] inputs, Dense place, long rows);
  }

  /** For inputs that broadcast to a rank. */
  static RowWise broadcasting(Kernel kernel, Task task, int rank, boolean isSum) {
    return new RowWise(
        kernel, task.inputs().stream().map(x -> x.rank() == rank && x.size(0) > 1).toList(), isSum);
  }

  /** For a step whose other inputs are the same for all rows. */
  static RowWise ofFirst(Kernel kernel, Task task) {
    return new RowWise(
        kernel, IntStream.range(0, task.inputs().size()).mapToObj(i -> i == 0).toList(), false);
  }

  /** Returns whether a shape has so many rows. */
  static boolean has(Shape shape, long rows) {
    return shape.rank() > 0 && shape.size(0) == rows;
  }

  /** Returns a shape with another number of rows. */
  static Shape withRows(Shape shape, long rows) {
    long[] sizes = shape.toArray();
    sizes[0] = rows;
    return Shape.of(sizes);
  }

  static Spec withRows(Spec spec, long rows) {
    return new Spec(spec.dtype(), withRows(spec.shape(), rows));
  }
}
