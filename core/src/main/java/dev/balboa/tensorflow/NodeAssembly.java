package dev.balboa.tensorflow;

import dev.balboa.relocated.proto.GraphDef;
import dev.balboa.relocated.proto.MetaGraphDef;
import dev.balboa.relocated.protobuf.TextFormat;
import dev.balboa.tensorflow.export.NodeData;
import dev.balboa.tensorflow.model.GraphMessages;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Gathers nodes made by hand into a graph. */
final class NodeAssembly {
  private record Visit(GraphNode node, Iterator<NodeOutput> inputs) {}

  private final Map<String, GraphNode> seen = new HashMap<>();
  private final List<NodeData> ordered = new ArrayList<>();

  /** In place of recursion, which a long chain would overflow. */
  private final Deque<Visit> path = new ArrayDeque<>();

  private NodeAssembly() {}

  /** Returns some nodes and all that they need, each after its inputs. */
  static byte[] toBytes(List<GraphNode> nodes, GraphFormat format) {
    NodeAssembly assembly = new NodeAssembly();
    nodes.forEach(assembly::add);
    GraphDef graph = GraphMessages.graphDef(assembly.ordered);
    return switch (format) {
      case BINARY -> graph.toByteArray();
      case TEXT -> TextFormat.printer().printToString(graph).getBytes(StandardCharsets.UTF_8);
      case META -> MetaGraphDef.newBuilder().setGraphDef(graph).build().toByteArray();
    };
  }

  private void add(GraphNode node) {
    visit(node);
    while (!path.isEmpty()) {
      Iterator<NodeOutput> inputs = path.element().inputs();
      if (inputs.hasNext()) {
        visit(inputs.next().node());
      } else {
        ordered.add(path.pop().node().data());
      }
    }
  }

  private void visit(GraphNode node) {
    GraphNode namesake = seen.putIfAbsent(node.name(), node);
    if (namesake == null) {
      path.push(new Visit(node, node.inputs().iterator()));
    } else if (!namesake.equals(node)) {
      throw new IllegalArgumentException(
          "two nodes have one name: %s, and %s. Rename one.".formatted(namesake, node));
    }
  }
}
