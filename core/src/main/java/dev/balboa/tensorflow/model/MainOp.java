package dev.balboa.tensorflow.model;

import dev.balboa.Strings;
import dev.balboa.relocated.proto.CollectionDef;
import dev.balboa.relocated.proto.MetaGraphDef;
import dev.balboa.relocated.proto.MetaGraphDefOrBuilder;
import dev.balboa.tensorflow.builtins.Builtins;
import dev.balboa.tensorflow.builtins.VariableStore;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Vertex;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The op with which a SavedModel finishes loading. That is a group of initialisers. Leaving out one
 * that cannot run fails only the runs that need it.
 */
final class MainOp {
  /** The signature whose output names that op, since TensorFlow 1.13. */
  static final String SIGNATURE = "__saved_model_init_op";

  private static final String COLLECTION = "saved_model_main_op";
  private static final String LEGACY_COLLECTION = "legacy_init_op";

  private MainOp() {}

  static MetaGraphDef.Builder remove(MetaGraphDef.Builder graph) {
    return graph
        .removeCollectionDef(COLLECTION)
        .removeCollectionDef(LEGACY_COLLECTION)
        .removeSignatureDef(SIGNATURE);
  }

  static void set(MetaGraphDef.Builder graph, String node) {
    CollectionDef.Builder one = CollectionDef.newBuilder();
    one.getNodeListBuilder().addValue(node);
    graph.putCollectionDef(COLLECTION, one.build());
  }

  static void run(LoadedGraph graph, Path file) throws IOException {
    try {
      Map<String, Strings> assets = Assets.read(graph, file);
      List<String> runnable = new ArrayList<>();
      for (Vertex part : parts(graph)) {
        if (graph.interpreter().canRun(part, assets.keySet())) {
          runnable.add(part.name());
        } else if (Builtins.assigns(part.op()) && !part.inputs().isEmpty()) {
          forget(graph, part);
        }
      }
      if (!runnable.isEmpty()) {
        var _ = graph.interpreter().run("runTargets", assets, List.of(), runnable);
      }
    } catch (IllegalArgumentException
        | IllegalStateException
        | IndexOutOfBoundsException
        | ArithmeticException failure) {
      throw new IOException(file + ": its main op fails: " + failure.getMessage(), failure);
    }
  }

  private static void forget(LoadedGraph graph, Vertex assignment) {
    NodeView variable = assignment.inputs().getFirst().source().node().view();
    if (VariableStore.holdsTensor(variable)) {
      graph
          .interpreter()
          .variables()
          .slot(variable)
          .clear("is set by %s, which cannot run.".formatted(assignment));
    }
  }

  private static List<Vertex> parts(LoadedGraph graph) {
    List<Vertex> parts = new ArrayList<>();
    Set<Vertex> seen = new HashSet<>();
    Deque<Vertex> unvisited = new ArrayDeque<>();
    names(graph.message()).forEach(name -> unvisited.add(graph.wiring().output(name).node()));
    while (!unvisited.isEmpty()) {
      Vertex node = unvisited.pop();
      if (!seen.add(node)) {
        continue;
      }
      if (node.op().equals("NoOp")) {
        node.edges().forEach(edge -> unvisited.add(edge.node()));
      } else {
        parts.add(node);
      }
    }
    return parts;
  }

  static List<String> names(MetaGraphDefOrBuilder graph) {
    if (graph.containsSignatureDef(SIGNATURE)) {
      return graph.getSignatureDefOrThrow(SIGNATURE).getOutputsMap().values().stream()
          .map(output -> output.getName())
          .toList();
    }
    CollectionDef legacy =
        graph.getCollectionDefOrDefault(LEGACY_COLLECTION, CollectionDef.getDefaultInstance());
    return graph.getCollectionDefOrDefault(COLLECTION, legacy).getNodeList().getValueList();
  }
}
