package dev.balboa.internal.trace;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Spec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The nodes that a trace recorded, each after its inputs. */
public final class RecordedGraph implements Graph {
  private record Named(int position, Spec spec) {}

  private final List<Node> nodes;
  private final Map<String, Named> named = new LinkedHashMap<>();

  RecordedGraph(List<Node> nodes) {
    this.nodes = List.copyOf(nodes);
    for (int i = 0; i < nodes.size(); i++) {
      switch (nodes.get(i)) {
        case Node.Input input -> named.put(input.name(), new Named(i, input.spec()));
        case Node.Output output -> named.put(output.name(), new Named(i, output.spec()));
        default -> {}
      }
    }
  }

  /** Returns every node, whether or not an output needs it. */
  public List<Node> nodes() {
    return nodes;
  }

  /** Marks the inputs, the outputs and all that lies between them. */
  public boolean[] liveNodes() {
    List<Integer> ends = named.values().stream().map(Named::position).toList();
    return new Run(nodes, Map.of(), ends).needed();
  }

  @Override
  public List<Tensor> run(Map<String, Tensor> feeds, List<String> fetches) {
    return run("run", feeds, fetches);
  }

  @Override
  public void runTargets(Map<String, Tensor> feeds, List<String> targets) {
    var _ = run("runTargets", feeds, targets);
  }

  List<Tensor> run(String op, Map<String, Tensor> feeds, List<String> fetches) {
    Map<Integer, Tensor> fed = new HashMap<>();
    feeds.forEach((name, tensor) -> {
      Named target = find(op, name);
      checkFeed(op, name, target.spec(), tensor);
      if (fed.put(target.position(), tensor) != null) {
        throw new IllegalArgumentException("%s: \"%s\" is fed twice.".formatted(op, name));
      }
    });
    List<Integer> wanted = fetches.stream().map(name -> find(op, name).position()).toList();
    return Scopes.run(() -> new Run(nodes, fed, wanted).results(op));
  }

  private Named find(String op, String name) {
    Named found = named.get(name.endsWith(":0") ? name.substring(0, name.length() - 2) : name);
    if (found == null) {
      throw new IllegalArgumentException(
          "%s: the graph has no tensor \"%s\". Its inputs and outputs are %s."
              .formatted(op, name, named.keySet()));
    }
    return found;
  }

  private static void checkFeed(String op, String name, Spec expected, Tensor tensor) {
    Dispatch.usable(op, tensor);
    Shape shape = tensor.shape();
    boolean fits =
        shape.isCompatibleWith(expected.shape()) && shape.mergeWith(expected.shape()).equals(shape);
    if (fits && tensor.dtype() == expected.dtype()) {
      return;
    }
    String problem = "%s: \"%s\" takes %s, not %s.".formatted(op, name, expected, Spec.of(tensor));
    throw fits
        ? new IllegalArgumentException(problem + " Cast it first.")
        : new InvalidShapeException(problem + " A size that varies must be traced as -1.");
  }

  @Override
  public String toString() {
    return "Graph of " + nodes.size() + " nodes, with the inputs and outputs " + named.keySet();
  }
}
