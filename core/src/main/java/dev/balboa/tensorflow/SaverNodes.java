package dev.balboa.tensorflow;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.graph.GraphSaver;
import dev.balboa.graph.GraphVariable;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.TensorProto;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.tensorflow.export.NodeData;
import dev.balboa.tensorflow.wire.ShapeProtos;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Moves the first values of some variables from a graph's constants to a checkpoint, and adds the
 * nodes that save and restore them. So the weights are stored once, and are free of the 2 GB limit.
 */
final class SaverNodes {
  private static final int MAX_TO_KEEP = 5;
  private static final float KEEP_EVERY_HOURS = 10_000;
  private static final int BUNDLE_FORMAT = 2;

  private final Map<String, NodeData> nodes = new LinkedHashMap<>();
  private final NodeNames names;
  private final Map<String, Dense> checkpoint = new LinkedHashMap<>();
  private final GraphSaver saver;

  /** Takes a graph's nodes, at least one of its variables, and any further names that are taken. */
  SaverNodes(List<NodeData> graph, List<GraphVariable> variables, NodeNames names) {
    this.names = names;
    graph.forEach(node -> nodes.put(node.name(), node));
    nodes.keySet().forEach(names::reserve);
    variables.forEach(variable -> checkpoint.put(node(variable.name()), firstValue(variable)));
    // As in TensorFlow's own savers, this constant is there to be fed.
    String filename = text("filename", Shape.scalar(), List.of("model"));
    Shape list = Shape.vector(variables.size());
    List<String> header =
        List.of(
            filename,
            text("tensor_names", list, List.copyOf(checkpoint.keySet())),
            text("shape_and_slices", list, Collections.nCopies(variables.size(), "")));
    this.saver =
        new GraphSaver(
            filename + ":0",
            save(header, variables) + ":0",
            restore(header, variables),
            MAX_TO_KEEP,
            false,
            KEEP_EVERY_HOURS,
            BUNDLE_FORMAT);
  }

  /** Returns all the graph's nodes. */
  List<NodeData> nodes() {
    return List.copyOf(nodes.values());
  }

  /** Returns the values by the names of their variables. */
  Map<String, Dense> checkpoint() {
    return checkpoint;
  }

  GraphSaver saver() {
    return saver;
  }

  private Dense firstValue(GraphVariable variable) {
    NodeData constant = Objects.requireNonNull(nodes.get(node(variable.initialValue())));
    return (Dense) Objects.requireNonNull(constant.attributes().get("value"));
  }

  private String save(List<String> header, List<GraphVariable> variables) {
    List<String> inputs = new ArrayList<>(header);
    variables.forEach(variable -> inputs.add(variable.snapshot()));
    String save = add("SaveV2", "SaveV2", inputs, Map.of("dtypes", types()));
    return add(
        "saved",
        "Identity",
        List.of(header.getFirst(), "^" + save),
        Map.of("T", DataType.DT_STRING));
  }

  private String restore(List<String> header, List<GraphVariable> variables) {
    List<DType> types = types();
    String restore = add("RestoreV2", "RestoreV2", header, Map.of("dtypes", types));
    for (int i = 0; i < variables.size(); i++) {
      String name = node(variables.get(i).initialValue());
      nodes.put(
          name,
          new NodeData(name, "Identity", List.of(restore + ":" + i), Map.of("T", types.get(i))));
    }
    List<String> initializers = variables.stream().map(v -> "^" + v.initializer()).toList();
    return add("restore_all", "NoOp", initializers, Map.of());
  }

  private List<DType> types() {
    return checkpoint.values().stream().map(Dense::dtype).toList();
  }

  private String text(String wanted, Shape shape, List<String> elements) {
    TensorProto value =
        TensorProto.newBuilder()
            .setDtype(DataType.DT_STRING)
            .setTensorShape(ShapeProtos.toMessage(shape))
            .addAllStringVal(elements.stream().map(ByteString::copyFromUtf8).toList())
            .build();
    return add(wanted, "Const", List.of(), Map.of("dtype", DataType.DT_STRING, "value", value));
  }

  private String add(String wanted, String op, List<String> inputs, Map<String, Object> attrs) {
    String name = names.unique("save/" + wanted);
    nodes.put(name, new NodeData(name, op, inputs, new TreeMap<>(attrs)));
    return name;
  }

  private static String node(String tensor) {
    return tensor.substring(0, tensor.lastIndexOf(':'));
  }
}
