package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.Shape;

/**
 * An output of a TensorFlow node.
 *
 * @param name how another node names it as an input
 * @param dtype its type, or that of its members
 * @param shape its shape: that of an op's input or its cast, and otherwise unknown
 * @param isList whether it is a list of tensors
 */
public record Port(String name, DType dtype, Shape shape, boolean isList) {
  /** Makes a port that gives a tensor. */
  public Port(String name, DType dtype, Shape shape) {
    this(name, dtype, shape, false);
  }

  /** Returns an input that only makes a node wait for another. It goes last. */
  static Port after(String node) {
    return new Port("^" + node, DType.BOOL, Shape.unknown());
  }

  /** Returns an input that only makes another node wait for this one's. It goes last. */
  public Port asControl() {
    return after(node());
  }

  /** Returns the rank of an op's input. */
  public int rank() {
    return shape.rank();
  }

  /** Returns its type as the value of an attribute. */
  Object type() {
    return isList ? OpaqueType.VARIANT : dtype;
  }

  boolean isControl() {
    return name.startsWith("^");
  }

  String node() {
    return name.substring(0, name.contains(":") ? name.indexOf(':') : name.length());
  }

  /** Returns its name with the output's number, even if that is 0. */
  String tensor() {
    return name.contains(":") ? name : name + ":0";
  }

  /** Returns an output of another node, of which the same is known. */
  Port at(String node, int output) {
    return new Port(output == 0 ? node : node + ":" + output, dtype, shape, isList);
  }

  /** Returns this output with what is known of its shape. */
  public Port withShape(Shape known) {
    return new Port(name, dtype, known, isList);
  }
}
