package dev.balboa.tensorflow.run;

import dev.balboa.Tensor;
import dev.balboa.internal.storage.LruCache;
import dev.balboa.tensorflow.builtins.VariableStore;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.nodes.Wiring;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;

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

  /** Returns whether a node can run with nothing fed. */
  public boolean canRun(Vertex node) {
    return linker
        .lacks(new Scheduler(List.of(), List.of(), List.of(node)).needed())
        .nodesByProblem()
        .isEmpty();
  }

  /** Runs what some fetches and targets need, and returns the fetches' values. */
  public List<Tensor> run(
      String op, Map<String, Tensor> feeds, List<String> fetches, List<String> targets) {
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
      Set<Edge> fed = new LinkedHashSet<>();
      List<Declared> declared = new ArrayList<>();
      for (String name : feeds) {
        Edge edge = graph.output(name);
        if (!fed.add(edge)) {
          throw new IllegalArgumentException("\"%s\" is fed twice.".formatted(edge));
        }
        declared.add(declared(edge));
      }
      List<Edge> fetched = fetches.stream().map(graph::output).toList();
      List<Vertex> run = targets.stream().map(name -> graph.output(name).node()).toList();
      NodeProgram program = linker.link(new Scheduler(List.copyOf(fed), fetched, run));
      return new RunPlan(program, feeds, declared, fetched, variables);
    } catch (IllegalArgumentException problem) {
      throw new IllegalArgumentException(op + ": " + problem.getMessage(), problem);
    }
  }
}
