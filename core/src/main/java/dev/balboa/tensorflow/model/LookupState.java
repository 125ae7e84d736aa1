package dev.balboa.tensorflow.model;

import dev.balboa.GraphValue;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.GraphDef;
import dev.balboa.relocated.proto.MetaGraphDef;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.relocated.proto.TensorProto;
import dev.balboa.tensorflow.builtins.LookupTable;
import dev.balboa.tensorflow.builtins.VariableStore;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.TensorProtos;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Nodes that give a loaded graph's tables and variables of strings their present content, so that a
 * copy of the graph has that too.
 */
public final class LookupState {
  private static final String SCOPE = "balboa_lookup_state/";

  /** Waits for the main op that the graph came with. */
  private static final String FIRST = SCOPE + "first";

  /** The node to run. */
  public static final String ALL = SCOPE + "all";

  private final VariableStore store;
  private final List<NodeDef> nodes = new ArrayList<>();
  private final List<String> setters = new ArrayList<>();

  private LookupState(LoadedGraph graph, GraphDef copy, boolean takesAllTables) {
    this.store = graph.interpreter().variables();
    for (NodeDef def : copy.getNodeList()) {
      NodeView node = new NodeView(def);
      if (LookupTable.declares(node.op()) && (takesAllTables || store.table(node).isMutable())) {
        addTable(node);
      } else if (VariableStore.holdsStrings(node)) {
        addVariable(node);
      }
    }
  }

  /**
   * Makes a copy that has no folder set its tables from constants, in place of its main op and its
   * assets.
   */
  public static MetaGraphDef.Builder inPlaceOfAssets(LoadedGraph graph, MetaGraphDef.Builder copy) {
    boolean hasAssets = !Assets.of(graph.message()).isEmpty();
    if (hasAssets) {
      MainOp.remove(Assets.remove(copy));
    }
    return new LookupState(graph, withoutEarlier(copy), /* takesAllTables= */ true)
        .addTo(copy, hasAssets ? List.of() : null);
  }

  /** Makes a copy that keeps its assets also set what may have changed, after its main op. */
  public static MetaGraphDef.Builder afterMainOp(LoadedGraph graph, MetaGraphDef.Builder copy) {
    List<String> own =
        graph.wiring().has(FIRST) && MainOp.names(graph.message()).contains(ALL)
            ? graph.wiring().node(FIRST).edges().stream().map(edge -> edge.node().name()).toList()
            : MainOp.names(graph.message()).stream()
                .map(name -> graph.wiring().output(name).node().name())
                .toList();
    return new LookupState(graph, withoutEarlier(copy), /* takesAllTables= */ own.isEmpty())
        .addTo(copy, own);
  }

  /** Runs these nodes, if a graph has them. */
  static LoadedGraph restored(LoadedGraph graph) {
    if (graph.wiring().has(ALL)) {
      graph.runTargets(Map.of(), List.of(ALL));
    }
    return graph;
  }

  private static GraphDef withoutEarlier(MetaGraphDef.Builder copy) {
    List<NodeDef> kept =
        copy.getGraphDef().getNodeList().stream()
            .filter(node -> !node.getName().startsWith(SCOPE))
            .toList();
    return copy.getGraphDefBuilder().clearNode().addAllNode(kept).build();
  }

  /** Takes the main op's nodes to wait for, or null to leave the main op as it is. */
  private MetaGraphDef.Builder addTo(MetaGraphDef.Builder copy, @Nullable List<String> mainOp) {
    if (!setters.isEmpty() || MainOp.names(copy).contains(ALL)) {
      copy.getGraphDefBuilder()
          .addNode(group(FIRST, Objects.requireNonNullElse(mainOp, List.of())))
          .addAllNode(nodes)
          .addNode(group(ALL, setters));
      if (mainOp != null) {
        MainOp.set(MainOp.remove(copy), ALL);
      }
    }
    return copy;
  }

  private static NodeDef group(String name, List<String> members) {
    return NodeDef.newBuilder()
        .setName(name)
        .setOp("NoOp")
        .addAllInput(members.stream().map(member -> "^" + member).toList())
        .build();
  }

  /** A dense table would import only its own buckets. */
  private void addTable(NodeView node) {
    LookupTable table = store.table(node);
    LookupTable.Entries entries = table.entriesOrNull();
    if (entries != null) {
      String op =
          (node.op().contains("Dense") ? "LookupTableInsert" : "LookupTableImport")
              + (node.op().endsWith("V2") ? "V2" : "");
      set(
          op,
          node,
          Map.of("Tin", type(table.keyType()), "Tout", type(table.valueType())),
          entries.keys(),
          entries.values());
    }
  }

  private void addVariable(NodeView node) {
    ByteStrings value = store.stringVariable(node).valueOrNull();
    if (value != null && node.op().equals("VarHandleOp")) {
      set("AssignVariableOp", node, Map.of("dtype", type(DataType.DT_STRING)), value);
    } else if (value != null) {
      set("Assign", node, Map.of("T", type(DataType.DT_STRING)), value);
    }
  }

  private void set(
      String op, NodeView target, Map<String, AttrValue> attributes, GraphValue... values) {
    NodeDef.Builder setter =
        NodeDef.newBuilder().setOp(op).addInput(target.name()).putAllAttr(attributes);
    for (GraphValue value : values) {
      TensorProto message =
          value instanceof ByteStrings strings
              ? TensorProtos.toMessage(strings)
              : TensorProtos.toMessage((Dense) value);
      nodes.add(
          NodeDef.newBuilder()
              .setName(SCOPE + nodes.size())
              .setOp("Const")
              .putAttr("dtype", type(message.getDtype()))
              .putAttr("value", AttrValue.newBuilder().setTensor(message).build())
              .build());
      setter.addInput(nodes.getLast().getName());
    }
    nodes.add(setter.setName(SCOPE + nodes.size()).addInput("^" + FIRST).build());
    setters.add(nodes.getLast().getName());
  }

  private static AttrValue type(DataType type) {
    return AttrValue.newBuilder().setType(type).build();
  }
}
