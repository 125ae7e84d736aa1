package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.transform.export.RecordedCalls;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An output of a TensorFlow node.
 *
 * @param name how another node names it as an input
 * @param dtype its type, or that of its members
 * @param shape its shape: that of an op's input, its cast or a constant, and otherwise unknown
 * @param isList whether it is a list of tensors
 * @param origin its node
 */
record Port(String name, DType dtype, Shape shape, boolean isList, Origin origin)
    implements RecordedCalls.Operand {
  /** Makes a port that gives a tensor. */
  Port(String name, DType dtype, Shape shape) {
    this(name, dtype, shape, false, Origin.UNKNOWN);
  }

  /** Returns an input that only makes a node wait for another. It goes last. */
  static Port after(String node) {
    return new Port("^" + node, DType.BOOL, Shape.unknown());
  }

  /** Returns an input that only makes another node wait for this one's. It goes last. */
  Port asControl() {
    return after(node());
  }

  /** Returns the rank of an op's input. */
  int rank() {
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

  /** Returns an output of another node, which has the same type and shape. */
  Port at(String node, int output) {
    return new Port(output == 0 ? node : node + ":" + output, dtype, shape, isList, Origin.UNKNOWN);
  }

  Port withShape(Shape known) {
    return new Port(name, dtype, known, isList, origin);
  }

  Port withOrigin(Origin other) {
    return new Port(name, dtype, shape, isList, other);
  }

  Port with(Trait trait) {
    return withOrigin(origin.with(trait));
  }

  boolean has(Trait trait) {
    return origin.traits.contains(trait);
  }

  /** Returns whether its node has one of some ops. */
  boolean isFrom(String... ops) {
    return Arrays.asList(ops).contains(origin.op);
  }

  /** Returns an input of its node. */
  Port input(int position) {
    return origin.inputs.get(position);
  }

  /** Returns its value, if it is a constant. */
  @Override
  public @Nullable Tensor constant() {
    return (Tensor) origin.attributes.get("value");
  }

  /** Returns the value of an integer scalar, if it is a constant. */
  OptionalLong number() {
    Tensor value = constant();
    return value == null ? OptionalLong.empty() : OptionalLong.of(value.getLong());
  }

  /** Returns whether it is a constant whose elements all pass a test. */
  boolean isConstant(UnaryOperator<Tensor> test) {
    Tensor value = constant();
    return value != null && Scopes.run(() -> test.apply(value).all().getBoolean());
  }

  /** Returns whether it is a constant, or a scalar one's fill, that holds nothing but 0. */
  boolean isZero() {
    return (isFrom("Fill") ? input(1) : this).isConstant(value -> value.eq(0));
  }
}
