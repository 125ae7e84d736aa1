package dev.balboa.tensorflow;

import dev.balboa.DType;
import dev.balboa.graph.GraphKeys;
import dev.balboa.graph.GraphVariable;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.relocated.proto.CollectionDef;
import dev.balboa.relocated.proto.GraphDef;
import dev.balboa.relocated.proto.MetaGraphDef;
import dev.balboa.relocated.protobuf.DiscardUnknownFieldsParser;
import dev.balboa.relocated.protobuf.InvalidProtocolBufferException;
import dev.balboa.tensorflow.export.NodeData;
import dev.balboa.tensorflow.model.Assets;
import dev.balboa.tensorflow.model.GraphMessages;
import dev.balboa.tensorflow.model.LoadedGraph;
import dev.balboa.tensorflow.model.LookupState;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.wire.CollectionProtos;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes a loaded graph out again. Its nodes stay as they were read, and further ones give its
 * variables their present values.
 */
final class LoadedMessages {
  private final LoadedGraph graph;
  private final NodeNames names = new NodeNames();
  private final List<NodeData> added = new ArrayList<>();
  private final List<GraphVariable> variables = new ArrayList<>();

  LoadedMessages(LoadedGraph graph, ControlFlow form, String exportScope) {
    if (!exportScope.isEmpty()) {
      throw new IllegalArgumentException(
          "write: a loaded graph is written whole. To export a part, trace a run of that part.");
    }
    for (Vertex node : graph.wiring().nodes()) {
      names.reserve(node.name());
      if (form == ControlFlow.DATAFLOW && node.op().matches("(Stateless)?(If|While|Case)")) {
        throw new IllegalArgumentException(
            "write: a loaded graph keeps its form of control flow, and %s is functional. To change the form, trace a run of it."
                .formatted(node));
      }
    }
    this.graph = graph;
    graph
        .variables()
        .forEach((name, variable) ->
            addVariable(graph.wiring().node(name), ((VariableCell) variable).stored()));
  }

  /**
   * Returns the graph, with an op that sets the variables and tables that have a value, if any has.
   */
  MetaGraphDef.Builder withInitializer() {
    MetaGraphDef.Builder message = LookupState.inPlaceOfAssets(graph, with(added));
    List<String> initializers =
        new ArrayList<>(variables.stream().map(variable -> "^" + variable.initializer()).toList());
    if (message.getGraphDef().getNodeList().getLast().getName().equals(LookupState.ALL)) {
      initializers.add("^" + LookupState.ALL);
    }
    if (initializers.isEmpty()) {
      return message;
    }
    NodeData node = new NodeData(names.unique("init"), "NoOp", initializers, Map.of());
    message.getGraphDefBuilder().addNode(GraphMessages.nodeDef(node));
    CollectionDef.Builder init = CollectionDef.newBuilder();
    init.getNodeListBuilder().addValue(node.name());
    return message.putCollectionDef(GraphKeys.INIT_OP.name(), init.build());
  }

  /** Writes a SavedModel, with a new saver for its checkpoint. */
  void writeSavedModel(Path folder) throws IOException {
    if (variables.isEmpty()) {
      write(folder, with(List.of()).clearSaverDef(), Map.of());
      return;
    }
    SaverNodes saver = new SaverNodes(added, variables, names);
    write(
        folder,
        with(saver.nodes()).setSaverDef(CollectionProtos.toMessage(saver.saver())),
        saver.checkpoint());
  }

  private void write(Path folder, MetaGraphDef.Builder message, Map<String, Dense> checkpoint)
      throws IOException {
    if (Assets.areAllHeld(graph)) {
      SavedModels.write(
          folder,
          LookupState.afterMainOp(graph, message),
          checkpoint,
          graph.interpreter().variables().assets());
    } else {
      SavedModels.write(folder, LookupState.inPlaceOfAssets(graph, message), checkpoint, Map.of());
    }
  }

  /**
   * The text format can only number the fields that our schema lacks, and TensorFlow refuses that.
   */
  static GraphDef withoutUnknownFields(GraphDef graph) {
    try {
      return DiscardUnknownFieldsParser.wrap(GraphDef.parser()).parseFrom(graph.toByteString());
    } catch (InvalidProtocolBufferException cause) {
      throw new AssertionError("a message does not parse back", cause);
    }
  }

  private MetaGraphDef.Builder with(List<NodeData> nodes) {
    MetaGraphDef old = graph.message();
    GraphMessages.checkSize(nodes, old.getSerializedSize());
    // What else the message had, such as the object graph, describes the old checkpoint.
    MetaGraphDef.Builder message =
        MetaGraphDef.newBuilder()
            .setGraphDef(old.getGraphDef())
            .putAllCollectionDef(old.getCollectionDefMap())
            .putAllSignatureDef(old.getSignatureDefMap());
    message.addAllAssetFileDef(old.getAssetFileDefList());
    if (old.hasSaverDef()) {
      message.setSaverDef(old.getSaverDef());
    }
    List<String> tags = old.getMetaInfoDef().getTagsList();
    message.getMetaInfoDefBuilder().addAllTags(tags.isEmpty() ? List.of("serve") : tags);
    nodes.forEach(node -> message.getGraphDefBuilder().addNode(GraphMessages.nodeDef(node)));
    return message;
  }

  private void addVariable(Vertex node, Dense value) {
    String name = node.name();
    DType type = value.dtype();
    boolean isResource = node.op().equals("VarHandleOp");
    String constant =
        add(name + "/present_value", "Const", List.of(), Map.of("dtype", type, "value", value));
    String assign =
        isResource
            ? add(name + "/set", "AssignVariableOp", List.of(name, constant), Map.of("dtype", type))
            : add(
                name + "/set",
                "Assign",
                List.of(name, constant),
                Map.of("T", type, "validate_shape", false));
    String read =
        isResource
            ? add(name + "/get", "ReadVariableOp", List.of(name), Map.of("dtype", type))
            : name;
    variables.add(
        new GraphVariable(name + ":0", assign, read + ":0", constant + ":0", isResource, false));
  }

  private String add(
      String wanted, String op, List<String> inputs, Map<String, Object> attributes) {
    added.add(new NodeData(names.unique(wanted), op, inputs, new TreeMap<>(attributes)));
    return added.getLast().name();
  }
}
