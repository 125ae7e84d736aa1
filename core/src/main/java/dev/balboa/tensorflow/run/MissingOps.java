package dev.balboa.tensorflow.run;

import dev.balboa.internal.tensor.text.Words;
import dev.balboa.tensorflow.nodes.Vertex;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** All that keeps some nodes from running, so that one error can list it. */
final class MissingOps {
  private static final int MOST_NAMES = 20;

  private final SortedMap<String, List<String>> nodesByProblem = new TreeMap<>();

  /** Notes a problem. The prefix is empty, or tells the function that the node lies in. */
  void add(Vertex node, String prefix, RuntimeException problem) {
    add(node.op() + ": " + problem.getMessage(), prefix + node.name());
  }

  void add(String problem, String where) {
    nodesByProblem.computeIfAbsent(problem, _ -> new ArrayList<>()).add(where);
  }

  SortedMap<String, List<String>> nodesByProblem() {
    return nodesByProblem;
  }

  void throwIfAny() {
    if (nodesByProblem.isEmpty()) {
      return;
    }
    StringBuilder text = new StringBuilder("these nodes are needed, and cannot run:");
    nodesByProblem.forEach((problem, names) -> {
      text.append("\n  ").append(Words.oneLine(problem, 300));
      text.append(
          names.stream()
              .limit(MOST_NAMES)
              .map(name -> '"' + Words.oneLine(name, 300) + '"')
              .collect(Collectors.joining(", ", " At ", "")));
      text.append(
          names.size() > MOST_NAMES ? " and " + (names.size() - MOST_NAMES) + " more." : ".");
    });
    throw new IllegalArgumentException(text.toString());
  }
}
