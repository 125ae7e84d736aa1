package dev.balboa.onnx.export;

import static dev.balboa.DType.BOOL;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.TensorInfo;
import dev.balboa.internal.transform.export.RecordedCalls;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A value of a model that is being written.
 *
 * @param name its name
 * @param dtype its type
 * @param shape what is known of its shape. Inside a form that may be nothing
 * @param constant its elements, if they are known
 * @param op the op that gives it, or the empty string
 * @param inputs that node's inputs
 * @param attributes its attributes
 */
record Wire(
    String name,
    DType dtype,
    Shape shape,
    @Nullable Tensor constant,
    String op,
    List<Wire> inputs,
    Map<String, Object> attributes)
    implements RecordedCalls.Operand {
  /** An input that is left out. */
  static final Wire NONE = of("", BOOL, Shape.unknown());

  static Wire of(String name, DType type, Shape shape) {
    return new Wire(name, type, shape, null, "", List.of(), Map.of());
  }

  Wire withShape(Shape known) {
    return new Wire(name, dtype, known, constant, op, inputs, attributes);
  }

  int rank() {
    return shape.rank();
  }

  /** Returns whether it is a constant whose elements all pass a test. */
  boolean isAlways(UnaryOperator<Tensor> test) {
    return constant != null && test.apply(constant).all().getBoolean();
  }

  /** Returns the order of the transpose that gives it, or none. */
  long[] order() {
    return op.equals("Transpose") && attributes.get("perm") instanceof long[] order
        ? order
        : new long[0];
  }

  TensorInfo info() {
    return new TensorInfo(name, dtype.toString(), shape);
  }
}
