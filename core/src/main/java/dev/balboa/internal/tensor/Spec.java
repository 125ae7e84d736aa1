package dev.balboa.internal.tensor;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;

/**
 * What is known of a tensor without its values.
 *
 * @param dtype its element type
 * @param shape its shape, whose rank is known
 */
public record Spec(DType dtype, Shape shape) {
  /** Returns a tensor's spec. */
  public static Spec of(Tensor tensor) {
    return new Spec(tensor.dtype(), tensor.shape());
  }

  /** Returns the form used in messages, such as {@code float32 [?, 3]}. */
  @Override
  public String toString() {
    return dtype + " " + shape;
  }
}
