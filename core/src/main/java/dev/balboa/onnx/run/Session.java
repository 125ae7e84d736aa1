package dev.balboa.onnx.run;

import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.graph.TensorInfo;
import dev.balboa.internal.loading.RepeatedRuns;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.storage.LruCache;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.tensor.text.Words;
import dev.balboa.onnx.nodes.Block;
import dev.balboa.onnx.nodes.LocalFunction;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a model's graph. It keeps a program for each recent kind of run. */
public final class Session {
  private static final int MOST_PLANS = 64;

  private record Plan(List<String> feeds, Program program, RepeatedRuns runs) {}

  private final Block graph;
  private final Map<String, LocalFunction> functions;
  private final Map<String, TensorInfo> declared = new HashMap<>();
  private final Set<String> names = new HashSet<>();

  /** By the names of the feeds and the fetches. */
  private final LruCache<List<Collection<String>>, Plan> plans = new LruCache<>(MOST_PLANS);

  /** Takes a graph, and the model's functions by the names of their ops. */
  public Session(Block graph, Map<String, LocalFunction> functions) {
    this.graph = graph;
    this.functions = functions;
    graph
        .constants()
        .forEach((name, value) -> {
          names.add(name);
          if (value instanceof Tensor weight) {
            declared.put(name, new TensorInfo(name, weight.dtype().toString(), weight.shape()));
          }
        });
    graph.inputs().forEach(input -> declared.put(input.name(), input));
    names.addAll(declared.keySet());
    graph.nodes().forEach(node -> names.addAll(node.outputs()));
    names.remove("");
  }

  /** Runs what some fetches need, and returns their values. */
  public List<Tensor> run(String op, Map<String, Tensor> feeds, List<String> fetches) {
    Plan plan = plans.get(List.of(feeds.keySet(), fetches));
    if (plan == null) {
      plan =
          plans.add(
              List.of(Set.copyOf(feeds.keySet()), List.copyOf(fetches)),
              plan(op, List.copyOf(feeds.keySet()), fetches));
    }
    List<Tensor> inputs =
        plan.feeds().stream().map(name -> checked(op, name, feeds.get(name))).toList();
    Program program = plan.program();
    Supplier<List<Tensor>> interpreter = () -> Scopes.run(() -> program.run(inputs));
    return RepeatedRuns.isPlain(inputs)
        ? plan.runs().run(inputs, 0, interpreter)
        : interpreter.get();
  }

  /** Returns the names of the nodes that a run needs and that cannot run, by what they lack. */
  public SortedMap<String, List<String>> lacks(List<String> feeds, List<String> fetches) {
    Linker linker = new Linker(functions);
    var _ = linker.link(graph, feeds, fetches);
    return linker.missing().nodesByProblem();
  }

  private Plan plan(String op, List<String> feeds, List<String> fetches) {
    try {
      Stream.concat(feeds.stream(), fetches.stream()).forEach(this::requireKnown);
      Linker linker = new Linker(functions);
      Program program = linker.link(graph, feeds, fetches);
      linker.missing().throwIfAny();
      return new Plan(feeds, program, new RepeatedRuns(program::run, () -> true));
    } catch (IllegalArgumentException problem) {
      throw new IllegalArgumentException(op + ": " + problem.getMessage(), problem);
    }
  }

  private void requireKnown(String name) {
    if (!names.contains(name)) {
      throw new IllegalArgumentException(
          "the model has no value \"%s\". Its inputs are %s, and its outputs %s."
              .formatted(
                  name,
                  Words.list(Block.names(graph.inputs())),
                  Words.list(Block.names(graph.outputs()))));
    }
  }

  private Tensor checked(String op, String name, @Nullable Tensor feed) {
    if (feed == null) {
      throw new IllegalArgumentException("%s: the feed for \"%s\" is null.".formatted(op, name));
    }
    Dispatch.usable(op, feed);
    TensorInfo wanted = declared.get(name);
    if (wanted == null) {
      return feed;
    }
    boolean fits = wanted.shape().isCompatibleWith(feed.shape());
    if (fits && (wanted.type().equals("?") || wanted.type().equals(feed.dtype().toString()))) {
      return feed instanceof Tracer && !feed.shape().isFullyDefined()
          ? EnsureShape.to(op, '"' + name + '"', feed, wanted.shape())
          : feed;
    }
    String problem =
        "%s: \"%s\" takes %s %s, not %s."
            .formatted(op, name, wanted.type(), wanted.shape(), Spec.of(feed));
    throw fits
        ? new IllegalArgumentException(problem + " Cast it first.")
        : new InvalidShapeException(problem);
  }
}
