package dev.balboa.internal.transform.trace;

import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.graph.Graph;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.tree.Matching;
import dev.balboa.internal.tensor.tree.Structure;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * A graph, with the trees that its inputs come from and its outputs go into.
 *
 * @param <I> the input tree
 * @param <O> the output tree
 */
public final class TracedFunction<I, O> implements Traced<I, O> {
  private static final String OP = "trace";

  private final RecordedGraph graph;
  private final NodeSchedule schedule;
  private final Structure input;
  private final Structure output;
  private final List<String> inputNames = new ArrayList<>();
  private final List<String> outputNames = new ArrayList<>();

  /** Runs a function once on symbols, in place of a tree of placeholders. */
  public TracedFunction(Function<I, O> function, I placeholders) {
    Tree arguments = Tree.ofTensors(OP, placeholders);
    NodeNames names = new NodeNames();
    try (GraphRecorder recorder = GraphRecorder.open()) {
      Tree results =
          Tree.ofTensors(OP, function.apply(arguments.with(declare(recorder, arguments, names))));
      results.leaves().forEach(result -> Dispatch.usable(OP, result));
      Set<String> inputs = new HashSet<>(inputNames);
      List<String> outputs =
          results.structure().paths().stream()
              .map(path -> names.unique(outputName(path, inputs)))
              .toList();
      outputs.forEach(name -> outputNames.add(name + ":0"));
      this.graph = recorder.finish(outputs, results.leaves());
      this.schedule = graph.function(inputNames, outputNames);
      this.input = arguments.structure();
      this.output = results.structure();
    }
  }

  private List<Tensor> declare(GraphRecorder recorder, Tree arguments, NodeNames names) {
    List<Tensor> symbols = new ArrayList<>();
    for (Tensor leaf : arguments.leaves()) {
      if (!(leaf instanceof Placeholder placeholder)) {
        String path = Structure.quote(arguments.structure().paths().get(symbols.size()));
        throw new IllegalArgumentException(
            "trace: the input at %s is a tensor. Describe it with placeholder(name, dtype, sizes)."
                .formatted(path));
      }
      if (!names.reserve(placeholder.name())) {
        throw new IllegalArgumentException(
            "trace: two placeholders are named \"%s\".".formatted(placeholder.name()));
      }
      symbols.add(recorder.input(placeholder.name(), Spec.of(placeholder)));
      inputNames.add(placeholder.name() + ":0");
    }
    return symbols;
  }

  private static String outputName(String path, Set<String> inputs) {
    String name = path.isEmpty() ? "output" : NodeNames.legal(path);
    return inputs.contains(name + ":0") ? name + "_out" : name;
  }

  @Override
  public O apply(I arguments) {
    List<Tensor> leaves =
        Matching.IN_ORDER.leaves(
            "apply: the argument differs from what was traced",
            input,
            Tree.ofTensors("apply", arguments));
    for (int i = 0; i < inputNames.size(); i++) {
      graph.checkFeed("apply", inputNames.get(i), leaves.get(i));
    }
    return new Tree(output, List.of()).with(Scopes.run(() -> schedule.run("apply", leaves)));
  }

  @Override
  public Graph graph() {
    return graph;
  }

  @Override
  public List<String> inputNames() {
    return List.copyOf(inputNames);
  }

  @Override
  public List<String> outputNames() {
    return List.copyOf(outputNames);
  }

  @Override
  public String toString() {
    return "Traced " + inputNames + " -> " + outputNames;
  }
}
