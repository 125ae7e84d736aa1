package dev.balboa.internal.tensor;

/**
 * An op whose every element follows from the inputs' at the same position, so that it can overwrite
 * one.
 */
public interface PointwiseOp extends SimpleOp {
  /** Writes the result into a tensor that is new, or lies exactly where an input does. */
  Dense runInto(Dense result, Dense[] inputs);

  @Override
  default Dense run(Dense[] inputs, Spec result) {
    return runInto(Dense.allocate(result), inputs);
  }
}
