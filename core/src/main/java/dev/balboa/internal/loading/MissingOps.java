package dev.balboa.internal.loading;

import dev.balboa.internal.tensor.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** All that keeps some nodes from running, so that one error can list it. */
public final class MissingOps {
  private static final int MOST_NAMES = 20;

  private final SortedMap<String, List<String>> nodesByProblem = new TreeMap<>();

  /** Starts with none. */
  public MissingOps() {}

  /** Notes why a node of some op cannot run. */
  public void add(String op, String node, RuntimeException problem) {
    add(op + ": " + problem.getMessage(), node);
  }

  /** Notes a problem, and where it is. */
  public void add(String problem, String where) {
    nodesByProblem.computeIfAbsent(problem, _ -> new ArrayList<>()).add(where);
  }

  /** Returns the places of each problem. */
  public SortedMap<String, List<String>> nodesByProblem() {
    return nodesByProblem;
  }

  /** Throws one error that lists all problems, if there are any. */
  public void throwIfAny() {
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
