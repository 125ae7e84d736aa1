package dev.balboa.tensorflow.run;

import dev.balboa.GraphValue;
import dev.balboa.internal.storage.LruCache;
import dev.balboa.tensorflow.builtins.VariableStore;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.nodes.Wiring;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Function;

/** Runs a loaded graph. It holds the variables, and a plan for each recent kind of run. */
public final class Interpreter {
  private static final int MOST_PLANS = 64;

  private final Wiring graph;
  private final int producer;
  private final VariableStore variables = new VariableStore();
  private final Linker linker;

  /** By the names of the feeds, the fetches and the targets. */
  private final LruCache<List<Collection<String>>, RunPlan> plans = new LruCache<>(MOST_PLANS);

  /** Takes a graph, and the version of TensorFlow that wrote it. */
  public Interpreter(Wiring graph, int producer) {
    this.graph = graph;
    this.producer = producer;
    this.linker = new Linker(graph, variables);
  }

  /** Returns the graph. */
  public Wiring graph() {
    return graph;
  }

  /** Returns the variables. */
  public VariableStore variables() {
    return variables;
  }

  /** Returns what the graph declares about an output. */
  public Declared declared(Edge output) {
    return Declared.of(output, graph, producer);
  }

  /** Returns the names of the nodes that could not run, by what they lack. */
  public SortedMap<String, List<String>> lacks() {
    return linker
        .lacks(graph.nodes().stream().filter(node -> !Declared.isInput(node)).toList())
        .nodesByProblem();
  }

  /** Returns the names of the nodes that a run needs and that cannot run, by what they lack. */
  public SortedMap<String, List<String>> lacks(List<String> feeds, List<String> fetches) {
    Request asked = new Request(graph, feeds, fetches, List.of());
    Request inlined = Inlining.ifItHelps(asked);
    return (inlined == null
            ? linker.lacks(asked.scheduler().needed())
            : new Linker(inlined.graph(), variables).lacks(inlined.scheduler().needed()))
        .nodesByProblem();
  }

  /** Returns the graph's own nodes that some fetches need. */
  public Set<Vertex> needed(List<String> fetches) {
    return new Request(graph, List.of(), fetches, List.of()).scheduler().needed();
  }

  /** Returns whether a node can run with some feeds. */
  public boolean canRun(Vertex node, Set<String> feeds) {
    return linker
        .lacks(
            new Request(graph, List.copyOf(feeds), List.of(), List.of(node.name()))
                .scheduler()
                .needed())
        .nodesByProblem()
        .isEmpty();
  }

  /** Runs what some fetches and targets need, and returns the fetches' values. */
  public List<GraphValue> run(
      String op,
      Map<String, ? extends GraphValue> feeds,
      List<String> fetches,
      List<String> targets) {
    RunPlan plan = plans.get(List.of(feeds.keySet(), fetches, targets));
    if (plan == null) {
      plan =
          plans.add(
              List.of(new HashSet<>(feeds.keySet()), List.copyOf(fetches), List.copyOf(targets)),
              plan(op, List.copyOf(feeds.keySet()), fetches, targets));
    }
    return plan.run(op, feeds);
  }

  private RunPlan plan(String op, List<String> feeds, List<String> fetches, List<String> targets) {
    try {
      Request asked = new Request(graph, feeds, fetches, targets);
      Request inlined = Inlining.ifItHelps(asked);
      return inlined == null
          ? plan(asked, asked, linker)
          : plan(asked, inlined, new Linker(inlined.graph(), variables));
    } catch (IllegalArgumentException problem) {
      throw new IllegalArgumentException(op + ": " + problem.getMessage(), problem);
    }
  }

  private RunPlan plan(Request asked, Request run, Linker nodes) {
    Function<String, Declared> declared =
        name -> Declared.of(run.graph().output(name), run.graph(), producer);
    return new RunPlan(
        nodes.link(run.scheduler()),
        asked.feeds(),
        run.feeds().stream().map(declared).toList(),
        asked.fetches(),
        run.fetches().stream().map(declared).toList(),
        variables);
  }
}
