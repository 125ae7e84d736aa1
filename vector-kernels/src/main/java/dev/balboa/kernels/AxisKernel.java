package dev.balboa.kernels;

/** A kernel that turns the elements along some axes into one. */
public interface AxisKernel {
  /**
   * Reduces the marked axes.
   *
   * @param output where the results go, densely, in the order of the other axes
   */
  void run(long[] sizes, boolean[] reduced, long output, Operand... inputs);

  /** Returns a call of {@link #run} that can be made many times. */
  default Runnable bind(long[] sizes, boolean[] reduced, long output, Operand... inputs) {
    return () -> run(sizes, reduced, output, inputs);
  }
}
