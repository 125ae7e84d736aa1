package dev.balboa.onnx.ops;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.onnx.nodes.OnnxNode;
import dev.balboa.onnx.wire.OnnxTypes;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A node with the values of its inputs.
 *
 * @param node the node
 * @param operands its inputs, with null for one that is left out
 * @param layouts what this run knows about the layout of images
 */
public record Call(OnnxNode node, List<@Nullable Tensor> operands, ChannelsLast layouts) {
  /** Returns whether an input is given. */
  public boolean has(int input) {
    return input < operands.size() && operands.get(input) != null;
  }

  /** Returns whether an attribute is given. */
  public boolean has(String attribute) {
    return node.attributes().containsKey(attribute);
  }

  /** Returns an input that must be given. */
  public Tensor input(int position) {
    Tensor input = position < operands.size() ? operands.get(position) : null;
    if (input == null) {
      throw new IllegalArgumentException("it lacks input %s.".formatted(position));
    }
    return input;
  }

  /** Returns all inputs, of which none may be left out. */
  public List<Tensor> inputs() {
    return IntStream.range(0, operands.size()).mapToObj(this::input).toList();
  }

  /** Returns an attribute that is a list of integers. */
  public long[] integers(String attribute) {
    return get(attribute, long[].class);
  }

  /** Returns an attribute that is an axis, or another small integer. */
  public int axis(String attribute) {
    return Inputs.narrowed(get(attribute, Long.class));
  }

  Tensor x() {
    return input(0);
  }

  boolean wants(int output) {
    return output < node.outputs().size() && !node.outputs().get(output).isEmpty();
  }

  boolean isSince(int opset) {
    return node.version() >= opset;
  }

  <T> T get(String attribute, Class<T> type) {
    Object value = node.attributes().get(attribute);
    if (!type.isInstance(value)) {
      throw new IllegalArgumentException(
          "its attribute %s is %s."
              .formatted(attribute, value == null ? "missing" : "of the wrong kind"));
    }
    return type.cast(value);
  }

  int integer(String attribute, int orElse) {
    return has(attribute) ? axis(attribute) : orElse;
  }

  /** Returns an axis of the first input, counted from the front. */
  int axisOr(int orElse) {
    return Axes.resolve(node.op(), x(), integer("axis", orElse));
  }

  boolean flag(String attribute) {
    return integer(attribute, 0) != 0;
  }

  double real(String attribute, double orElse) {
    return has(attribute) ? get(attribute, Float.class) : orElse;
  }

  String text(String attribute, String orElse) {
    return has(attribute) ? get(attribute, String.class) : orElse;
  }

  DType type(String attribute, DType orElse) {
    return flag(attribute) ? OnnxTypes.of(axis(attribute)) : orElse;
  }

  /**
   * Returns integers that older opsets have as an attribute and newer ones as an input, or none.
   */
  Tensor integers(String attribute, int input) {
    return has(attribute)
        ? Sizes.vector(integers(attribute))
        : has(input) ? input(input) : Sizes.vector();
  }

  /** Returns some axes of the first input, counted from the front, or all if none is given. */
  int[] axesOrAll(int input) {
    int[] axes = Inputs.axes(integers("axes", input));
    return (axes.length == 0
            ? IntStream.range(0, x().rank())
            : IntStream.of(axes).map(axis -> Axes.resolve(node.op(), x(), axis)))
        .toArray();
  }

  IllegalArgumentException unsupported(String attribute) {
    Object value = node.attributes().get(attribute);
    return new IllegalArgumentException(
        "%s = %s is not supported."
            .formatted(attribute, value instanceof long[] list ? Arrays.toString(list) : value));
  }
}
