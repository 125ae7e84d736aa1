package dev.balboa.tensorflow.model;

import dev.balboa.relocated.proto.CollectionDef;
import dev.balboa.relocated.proto.MetaGraphDef;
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
 * Runs the op with which a SavedModel finishes loading. That is a group of initialisers, of which
 * those of tables and strings cannot run here. Leaving them out fails only the runs that need them.
 */
public final class MainOp {
  /** The signature whose output names that op, since TensorFlow 1.13. */
  static final String SIGNATURE = "__saved_model_init_op";

  private static final int ASSETS_FIELD = 6;

  private MainOp() {}

  /**
   * Takes a main op that needs assets out of a copy of a graph. The copy has no assets, so loading
   * it would fail as a whole. Now only the runs that need its tables do.
   */
  public static void dropIfItNeedsAssets(MetaGraphDef original, MetaGraphDef.Builder copy) {
    if (original.containsCollectionDef("saved_model_assets")
        || original.getUnknownFields().hasField(ASSETS_FIELD)) {
      List.of("saved_model_assets", "saved_model_main_op", "legacy_init_op")
          .forEach(copy::removeCollectionDef);
      copy.removeSignatureDef(SIGNATURE);
    }
  }

  static void run(LoadedGraph graph, Path file) throws IOException {
    try {
      List<String> runnable = new ArrayList<>();
      for (Vertex part : parts(graph)) {
        if (graph.interpreter().canRun(part)) {
          runnable.add(part.name());
        } else if (Builtins.assigns(part.op()) && !part.inputs().isEmpty()) {
          forget(graph, part);
        }
      }
      if (!runnable.isEmpty()) {
        graph.runTargets(Map.of(), runnable);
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

  private static List<String> names(MetaGraphDef graph) {
    if (graph.containsSignatureDef(SIGNATURE)) {
      return graph.getSignatureDefOrThrow(SIGNATURE).getOutputsMap().values().stream()
          .map(output -> output.getName())
          .toList();
    }
    CollectionDef legacy =
        graph.getCollectionDefOrDefault("legacy_init_op", CollectionDef.getDefaultInstance());
    return graph
        .getCollectionDefOrDefault("saved_model_main_op", legacy)
        .getNodeList()
        .getValueList();
  }
}
