package dev.balboa.tensorflow.model;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.CollectionDef;
import dev.balboa.relocated.proto.GraphDef;
import dev.balboa.relocated.proto.MetaGraphDef;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.relocated.proto.SignatureDef;
import dev.balboa.tensorflow.builtins.VariableStore;
import dev.balboa.tensorflow.nodes.TensorProtos;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.wire.DataTypes;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Puts constants in place of a loaded graph's variables, and leaves out what assigns them. */
final class FrozenGraph {
  private FrozenGraph() {}

  static MetaGraphDef of(LoadedGraph graph) {
    FrozenFunctions functions = new FrozenFunctions(graph.wiring().library());
    FrozenNodes nodes = new FrozenNodes(graph.wiring(), functions, /* depth= */ 0);
    long bytes = graph.message().getSerializedSize();
    for (Vertex node : graph.wiring().nodes()) {
      VariableCell cell = graph.interpreter().variables().cellOf(node.view());
      if (cell != null) {
        bytes += Dense.byteSize(cell.dtype(), cell.shape());
        if (bytes > Integer.MAX_VALUE) {
          throw new IllegalArgumentException(
              "freeze: with its variables, the graph would pass 2 GB.");
        }
        nodes.replaceVariable(node, constant(node.name(), cell.stored()));
      } else if (VariableStore.holdsTensor(node.view()) && graph.signatures().isEmpty()) {
        throw new IllegalArgumentException(
            "freeze: " + graph.interpreter().variables().slot(node.view()).describeEmptiness());
      } else if (VariableStore.declares(node.op()) && !VariableStore.holdsStrings(node.view())) {
        nodes.drop(node);
      }
    }
    List<NodeDef> kept = nodes.rewrite();
    GraphDef.Builder def =
        GraphDef.newBuilder()
            .setVersions(graph.message().getGraphDef().getVersions())
            .addAllNode(kept);
    def.getLibraryBuilder().addAllFunction(functions.calledBy(kept));
    MetaGraphDef.Builder frozen =
        MetaGraphDef.newBuilder().setGraphDef(def).setMetaInfoDef(graph.message().getMetaInfoDef());
    Predicate<String> isKept = name -> !nodes.isDropped(graph.wiring().output(name).node());
    frozen.putAllSignatureDef(signatures(graph, isKept));
    graph
        .message()
        .getCollectionDefMap()
        .forEach((name, members) -> {
          // The others describe variables, savers and contexts.
          if (!members.hasBytesList()) {
            frozen.putCollectionDef(
                name, members.hasNodeList() ? filtered(members, isKept) : members);
          }
        });
    return LookupState.inPlaceOfAssets(graph, frozen).build();
  }

  static NodeDef constant(String name, Dense value) {
    return NodeDef.newBuilder()
        .setName(name)
        .setOp("Const")
        .putAttr(
            "dtype", AttrValue.newBuilder().setType(DataTypes.toMessage(value.dtype())).build())
        .putAttr("value", AttrValue.newBuilder().setTensor(TensorProtos.toMessage(value)).build())
        .build();
  }

  /** Returns the signatures that can still run, which those for training cannot. */
  private static Map<String, SignatureDef> signatures(LoadedGraph graph, Predicate<String> isKept) {
    Map<String, SignatureDef> kept = new TreeMap<>();
    graph
        .signatures()
        .forEach((name, signature) -> {
          if (signature.outputs().values().stream()
              .allMatch(output -> output.name().isEmpty() || isKept.test(output.name()))) {
            kept.put(name, graph.message().getSignatureDefOrThrow(name));
          }
        });
    if (kept.isEmpty() && !graph.signatures().isEmpty()) {
      throw new IllegalArgumentException(
          "freeze: each of the signatures %s assigns a variable, or reads one that has no value yet."
              .formatted(graph.signatures().keySet()));
    }
    return kept;
  }

  private static CollectionDef filtered(CollectionDef members, Predicate<String> isKept) {
    CollectionDef.Builder kept = CollectionDef.newBuilder();
    kept.getNodeListBuilder()
        .addAllValue(members.getNodeList().getValueList().stream().filter(isKept).toList());
    return kept.build();
  }
}
