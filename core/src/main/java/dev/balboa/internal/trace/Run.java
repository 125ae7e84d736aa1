package dev.balboa.internal.trace;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.trace.Node.Value;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One run of the nodes that some fetches need. Each is an ordinary call, so an enclosing transform
 * sees through a graph.
 */
final class Run {
  private final List<Node> nodes;
  private final Map<Integer, Tensor> fed;
  private final List<Integer> fetches;

  /** How many reads of each node's results are still to come. */
  private final int[] readers;

  private final Tensor[] @Nullable [] results;

  Run(List<Node> nodes, Map<Integer, Tensor> fed, List<Integer> fetches) {
    this.nodes = nodes;
    this.fed = fed;
    this.fetches = fetches;
    this.readers = new int[nodes.size()];
    this.results = new Tensor[nodes.size()][];
    fetches.forEach(node -> readers[node]++);
    for (int node = nodes.size() - 1; node >= 0; node--) {
      if (readers[node] > 0 && !fed.containsKey(node)) {
        nodes.get(node).inputs().forEach(input -> readers[input.node()]++);
      }
    }
  }

  boolean[] needed() {
    boolean[] needed = new boolean[readers.length];
    for (int node = 0; node < needed.length; node++) {
      needed[node] = readers[node] > 0;
    }
    return needed;
  }

  List<Tensor> results(String op) {
    for (int node = 0; node < nodes.size(); node++) {
      if (readers[node] > 0) {
        Tensor feed = fed.get(node);
        results[node] = feed != null ? new Tensor[] {feed} : evaluate(op, nodes.get(node));
      }
    }
    return fetches.stream().map(node -> read(new Value(node, 0))).toList();
  }

  private Tensor[] evaluate(String op, Node node) {
    return switch (node) {
      case Node.Input input ->
          throw new IllegalArgumentException(
              "%s: \"%s:0\" must be fed a %s.".formatted(op, input.name(), input.spec()));
      case Node.Capture capture -> new Tensor[] {Dispatch.usable(op, capture.tensor())};
      case Node.Output output -> new Tensor[] {read(output.value())};
      case Node.Call call ->
          Dispatch.callAll(
              call.op(), call.inputs().stream().map(this::read).toArray(Tensor[]::new));
    };
  }

  /** Lets go of a node's results after their last read, so that they can be reclaimed. */
  private Tensor read(Value value) {
    Tensor tensor = Objects.requireNonNull(results[value.node()])[value.index()];
    if (--readers[value.node()] == 0) {
      results[value.node()] = null;
    }
    return tensor;
  }
}
