package dev.balboa.tensorflow.model;

import dev.balboa.internal.transform.collection.ScopePrefix;
import dev.balboa.tensorflow.export.FunctionData;
import dev.balboa.tensorflow.export.Lowered;
import dev.balboa.tensorflow.export.NodeData;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The part of a graph that an export scope holds.
 *
 * @param nodes its nodes, with the scope taken off their names
 * @param functions the functions that they call
 * @param unboundInputs their inputs from beyond the scope, each once and as the nodes name them
 */
public record ScopedNodes(
    List<NodeData> nodes, List<FunctionData> functions, List<String> unboundInputs) {
  /** Cuts a graph down to a scope, which is {@code ""} for all of it. */
  public static ScopedNodes of(Lowered graph, String exportScope) {
    if (exportScope.isEmpty()) {
      return new ScopedNodes(graph.nodes(), graph.functions(), List.of());
    }
    ScopePrefix scope = ScopePrefix.of("export", exportScope);
    List<NodeData> held = graph.nodes().stream().filter(node -> scope.holds(node.name())).toList();
    if (held.isEmpty()) {
      throw new IllegalArgumentException(
          "export: no node lies in the scope \"%s\". Make one with nameScope."
              .formatted(exportScope));
    }
    Set<String> called = new HashSet<>();
    addCalled(held, called);
    return new ScopedNodes(
        held.stream().map(node -> stripped(node, scope)).toList(),
        graph.functions().stream().filter(function -> called.contains(function.name())).toList(),
        held.stream()
            .flatMap(node -> node.inputs().stream())
            .filter(input -> !scope.holds(input))
            .map(scope::input)
            .distinct()
            .toList());
  }

  private static NodeData stripped(NodeData node, ScopePrefix scope) {
    Map<String, Object> attributes = new TreeMap<>(node.attributes());
    attributes.computeIfPresent("frame_name", (_, frame) -> scope.strip((String) frame));
    List<String> inputs = node.inputs().stream().map(scope::input).toList();
    return new NodeData(scope.strip(node.name()), node.op(), inputs, attributes);
  }

  private static void addCalled(List<NodeData> nodes, Set<String> called) {
    for (NodeData node : nodes) {
      for (Object attribute : node.attributes().values()) {
        if (attribute instanceof FunctionData function && called.add(function.name())) {
          addCalled(function.nodes(), called);
        }
      }
    }
  }
}
