package dev.balboa.tensorflow.export;

import dev.balboa.internal.transform.context.Region;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The nodes of a graph or a function. A form may look through the node that gives its input, or
 * fold it, so some nodes end up unused. Those are left out at the end.
 */
final class NodeList {
  private final List<NodeData> nodes = new ArrayList<>();

  /** The nodes that are there only for the sake of their results. */
  private final Set<String> optional = new HashSet<>();

  private final Set<Region> regions = new HashSet<>();
  private final Map<Object, Port> shared = new HashMap<>();

  void add(NodeData node) {
    nodes.add(node);
  }

  /** Lets a node be left out if nothing reads it. */
  void mayDrop(String node) {
    optional.add(node);
  }

  /** Keeps a node that something other than a node refers to. */
  void keep(String node) {
    optional.remove(node);
  }

  /** Lists a tensor among a context's values, unless its node is left out. */
  void addValue(Region region, String tensor) {
    regions.add(region);
    region.addValue(tensor);
  }

  /** Returns the port that was written for a key, and writes it the first time. */
  Port once(Object key, Supplier<Port> writer) {
    Port port = shared.get(key);
    if (port == null) {
      port = writer.get();
      shared.put(key, port);
    }
    return port;
  }

  /** Returns the nodes that are needed. */
  List<NodeData> finish() {
    // An optional node reads only earlier ones, so one pass from the end finds all that are used.
    Set<String> unused = new HashSet<>(optional);
    for (NodeData node : nodes.reversed()) {
      if (!unused.contains(node.name())) {
        node.inputs().forEach(input -> unused.remove(nodeOf(input)));
      }
    }
    regions.forEach(region -> region.removeValues(tensor -> unused.contains(nodeOf(tensor))));
    return nodes.stream().filter(node -> !unused.contains(node.name())).toList();
  }

  private static String nodeOf(String input) {
    int colon = input.indexOf(':');
    return input.substring(input.startsWith("^") ? 1 : 0, colon < 0 ? input.length() : colon);
  }
}
