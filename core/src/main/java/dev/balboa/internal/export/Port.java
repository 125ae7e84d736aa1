package dev.balboa.internal.export;

import dev.balboa.DType;
import dev.balboa.Shape;

/**
 * An output of a TensorFlow node.
 *
 * @param name how another node names it as an input
 * @param dtype its type
 * @param shape its shape: that of an op's input or its cast, and otherwise unknown
 */
public record Port(String name, DType dtype, Shape shape) {
  /**
   * Returns a node's first output as an input that only makes another wait for it. It goes last.
   */
  public Port asControl() {
    return new Port("^" + name, dtype, shape);
  }

  /** Returns the rank of an op's input. */
  public int rank() {
    return shape.rank();
  }
}
