package dev.balboa.tensorflow.nodes;

import dev.balboa.internal.tensor.text.Words;
import java.util.ArrayList;
import java.util.List;

/** Sorts nodes by their inputs, with a stack of its own, since chains can be very long. */
final class Ordering {
  private Ordering() {}

  /** Returns each node after its inputs, but for a loop's back edges. Throws on any other cycle. */
  static List<Vertex> inputsFirst(List<Vertex> nodes) {
    List<Vertex> order = new ArrayList<>();
    int[] edgesSeen = new int[nodes.size()];
    boolean[] isMet = new boolean[nodes.size()];
    boolean[] isDone = new boolean[nodes.size()];
    List<Vertex> path = new ArrayList<>();
    for (Vertex start : nodes) {
      if (!isMet[start.id()]) {
        isMet[start.id()] = true;
        path.add(start);
      }
      while (!path.isEmpty()) {
        Vertex node = path.getLast();
        if (edgesSeen[node.id()] == node.edges().size()) {
          isDone[node.id()] = true;
          order.add(path.removeLast());
          continue;
        }
        Edge edge = node.edges().get(edgesSeen[node.id()]++);
        Vertex input = edge.node();
        if (node.isBackEdge(edge) || isDone[input.id()]) {
          continue;
        }
        if (isMet[input.id()]) {
          throw new IllegalArgumentException(
              "these nodes form a cycle that is no loop: %s."
                  .formatted(Words.list(path.subList(path.indexOf(input), path.size()))));
        }
        isMet[input.id()] = true;
        path.add(input);
      }
    }
    return order;
  }
}
