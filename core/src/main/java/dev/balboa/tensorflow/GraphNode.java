package dev.balboa.tensorflow;

import dev.balboa.DType;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.tensorflow.export.NodeData;
import dev.balboa.tensorflow.model.GraphMessages;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** An immutable TensorFlow node that {@link NodeDefs} made. It is equal only to itself. */
public final class GraphNode implements NodeOutput {
  private final NodeData data;
  private final List<NodeOutput> inputs;
  private final List<DType> outputTypes;

  GraphNode(
      String name,
      String op,
      List<? extends NodeOutput> inputs,
      Map<String, ?> attributes,
      List<DType> outputTypes) {
    NodeNames.check(op, name);
    this.inputs = List.copyOf(inputs);
    this.outputTypes = outputTypes;
    List<String> inputNames = this.inputs.stream().map(GraphNode::inputName).toList();
    this.data = new NodeData(name, op, inputNames, new TreeMap<>(attributes));
  }

  /** Returns its name. */
  public String name() {
    return data.name();
  }

  /** Returns TensorFlow's name for its op, such as {@code "MatMul"}. */
  public String op() {
    return data.op();
  }

  /** Returns its inputs, in the op's order. */
  public List<NodeOutput> inputs() {
    return inputs;
  }

  /** Returns the type of each output. */
  public List<DType> outputTypes() {
    return outputTypes;
  }

  /** Returns one of its outputs, counted from 0. */
  public NodeOutput output(int index) {
    if (index < 0 || index >= outputTypes.size()) {
      throw new IndexOutOfBoundsException(
          "output: %s has no output %s. Use 0 to %s."
              .formatted(name(), index, outputTypes.size() - 1));
    }
    return index == 0 ? this : new LaterOutput(this, index);
  }

  @Override
  public GraphNode node() {
    return this;
  }

  @Override
  public int index() {
    return 0;
  }

  /** Returns this node alone as a binary NodeDef. */
  public byte[] toProto() {
    // By way of a graph, which refuses a constant too large for a message.
    return GraphMessages.graphDef(List.of(data)).getNode(0).toByteArray();
  }

  NodeData data() {
    return data;
  }

  private static String inputName(NodeOutput input) {
    return input.index() == 0 ? input.node().name() : input.tensorName();
  }

  @Override
  public String toString() {
    return "%s = %s(%s)".formatted(name(), op(), String.join(", ", data.inputs()));
  }
}
