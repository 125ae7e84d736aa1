import org.jspecify.annotations.NullMarked;

/** Balboa's Vector API loops, their scalar twins, and the worker pool. */
@NullMarked
@SuppressWarnings("module") // dev.balboa is compiled after this.
module dev.balboa.kernels {
  requires jdk.management;
  requires static org.jspecify;

  exports dev.balboa.kernels to
      dev.balboa;
  exports dev.balboa.kernels.formula to
      dev.balboa;
  exports dev.balboa.kernels.machine to
      dev.balboa;
  exports dev.balboa.kernels.sorting to
      dev.balboa;
}
