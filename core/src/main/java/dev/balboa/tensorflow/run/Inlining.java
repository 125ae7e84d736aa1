package dev.balboa.tensorflow.run;

import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.GraphDef;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.tensorflow.builtins.Run;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.FunctionBody;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.nodes.Wiring;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the bodies of functions in place of their calls, so that a run can be pruned and fed inside
 * them. A body's node is named {@code function/node}.
 *
 * <p>TensorFlow makes a function's results wait for every stateful op in it, reads too. Here a node
 * that changes nothing waits only for changes and checks.
 */
final class Inlining {
  /** Functions that each call the next twice would have no end of nodes. */
  private static final int MOST_NODES = 200_000;

  private final Wiring graph;
  private final Effects effects;
  private final NodeNames names = new NodeNames();
  private final Map<String, NodeDef> nodes = new LinkedHashMap<>();

  /** For each {@code function/node}, the names of its copies. */
  private final Map<String, List<String>> copies = new HashMap<>();

  private Inlining(Wiring graph) {
    this.graph = graph;
    this.effects = new Effects(graph.library());
    graph.nodes().forEach(node -> names.reserve(node.name()));
  }

  /** Returns a request on the inlined graph, or null if that would need nothing less. */
  static @Nullable Request ifItHelps(Request asked) {
    Request outer = asked.withFeeds(asked.feeds().stream().filter(asked::knows).toList());
    if (asked.graph().library().isEmpty() || !asked.fetches().stream().allMatch(asked::knows)) {
      return null;
    }
    Set<Vertex> needed = outer.scheduler().needed();
    boolean feedsInside = !outer.equals(asked);
    return isPlain(needed) && (feedsInside || hasUnreadResults(outer, needed))
        ? new Inlining(asked.graph()).inlined(asked, needed)
        : null;
  }

  /** A body's constants would not be dead where its call is. */
  private static boolean isPlain(Collection<Vertex> nodes) {
    return nodes.stream().allMatch(node -> node.role() == Vertex.Role.PLAIN);
  }

  private static boolean isCall(Vertex node) {
    return node.op().equals("PartitionedCall") || node.op().equals("StatefulPartitionedCall");
  }

  private static boolean hasUnreadResults(Request request, Set<Vertex> needed) {
    Set<Edge> read =
        Stream.concat(
                request.fetches().stream().map(request.graph()::output),
                needed.stream().flatMap(node -> node.inputs().stream()))
            .collect(Collectors.toSet());
    return request.targets().isEmpty()
        && needed.stream()
            .filter(Inlining::isCall)
            .anyMatch(call ->
                IntStream.range(
                        0, call.view().has("Tout") ? call.view().list("Tout").getTypeCount() : 0)
                    .anyMatch(port -> !read.contains(new Edge(call, port))));
  }

  private Request inlined(Request asked, Set<Vertex> needed) {
    Copy top = new Copy(graph, needed, 0);
    top.addAll(Vertex::name);
    Request flat =
        new Request(
            wiring(Set.of()),
            asked.feeds().stream()
                .map(name -> asked.knows(name) ? top.nameOf(graph.output(name)) : inside(name))
                .toList(),
            asked.fetches().stream().map(name -> top.nameOf(graph.output(name))).toList(),
            asked.targets());
    Set<String> unfed =
        nodes.values().stream()
            .filter(node -> !node.getOp().equals("NoOp") && effects.of(node) == Effects.Kind.CHECKS)
            .map(NodeDef::getName)
            .filter(check ->
                new Request(flat.graph(), flat.feeds(), List.of(), List.of(check))
                    .scheduler().needed().stream().anyMatch(Declared::isInput))
            .collect(Collectors.toSet());
    return unfed.isEmpty()
        ? flat
        : new Request(wiring(unfed), flat.feeds(), flat.fetches(), flat.targets());
  }

  private String inside(String feed) {
    int colon = feed.contains(":") ? feed.lastIndexOf(':') : feed.length();
    List<String> found =
        copies.getOrDefault(feed.substring(0, colon), List.of(feed.substring(0, colon)));
    if (found.size() > 1) {
      throw new IllegalArgumentException(
          "\"%s\" cannot be fed, since this run calls its function %s times."
              .formatted(feed, found.size()));
    }
    return found.getFirst() + feed.substring(colon);
  }

  private String newCopy(String name) {
    List<String> all = copies.computeIfAbsent(name, _ -> new ArrayList<>());
    all.add(names.unique(NodeNames.legal(name)));
    return all.getLast();
  }

  /**
   * Joins the nodes, none of which waits for some checks, which are of inputs that the run no
   * longer has.
   */
  private Wiring wiring(Set<String> skipped) {
    GraphDef.Builder flat = GraphDef.newBuilder();
    flat.getLibraryBuilder().addAllFunction(graph.library().values());
    for (NodeDef node : nodes.values()) {
      flat.addNode(
          node.toBuilder()
              .clearInput()
              .addAllInput(
                  node.getInputList().stream()
                      .filter(
                          input -> !input.startsWith("^") || !skipped.contains(input.substring(1)))
                      .toList()));
    }
    return Wiring.of(flat.build());
  }

  /** The graph, or one call's body, on its way into the result. */
  private final class Copy {
    private final Wiring from;
    private final Set<Vertex> needed;
    private final int depth;
    private final Map<Vertex, String> newNames = new HashMap<>();

    /** What stands for each argument, and for each result of a call. */
    private final Map<Edge, String> replaced = new HashMap<>();

    /** For each node, the changes and checks that it is or waits for. */
    private final Map<Vertex, Set<String>> effectsUpTo = new HashMap<>();

    /** What the call itself waits for. */
    private final Set<String> before = new LinkedHashSet<>();

    Copy(Wiring from, Set<Vertex> needed, int depth) {
      this.from = from;
      this.needed = needed;
      this.depth = depth;
    }

    String nameOf(Edge output) {
      return replaced.getOrDefault(output, newNames.get(output.node()) + ":" + output.port());
    }

    void addAll(Function<Vertex, String> naming) {
      for (Vertex node : from.inOrder()) {
        if (!node.op().equals(FunctionBody.ARGUMENT)) {
          newNames.put(node, naming.apply(node));
          add(node);
        }
      }
    }

    private void add(Vertex node) {
      String name = Objects.requireNonNull(newNames.get(node));
      Effects.Kind kind = needed.contains(node) ? effects.of(node.view().def()) : Effects.Kind.NONE;
      Set<String> waits = new LinkedHashSet<>(before);
      for (Edge edge : node.edges().subList(node.inputs().size(), node.edges().size())) {
        waits.addAll(effectsUpTo.getOrDefault(edge.node(), Set.of()));
        if (kind == Effects.Kind.CHANGES && newNames.containsKey(edge.node())) {
          waits.add(newNames.get(edge.node())); // A change must not overtake a read.
        }
      }
      FunctionBody body =
          isCall(node) && needed.contains(node)
              ? new FunctionBody(node.view().function("f"), graph.library())
              : null;
      if (body != null
          && isPlain(body.wiring().nodes())
          && body.arguments().size() == node.inputs().size()) {
        inline(node, body, waits);
      } else {
        put(
            node.view().def().toBuilder()
                .setName(name)
                .clearInput()
                .addAllInput(node.inputs().stream().map(this::nameOf).toList()),
            waits);
        effectsUpTo.put(node, kind == Effects.Kind.NONE ? waits : Set.of(name));
      }
    }

    /** The call's name stays, for a node that waits for the body's changes and checks. */
    private void inline(Vertex call, FunctionBody body, Set<String> waits) {
      Run.checkDepth(depth + 1, call);
      String function = call.view().function("f").getName();

      Copy inner =
          new Copy(
              body.wiring(),
              new Scheduler(body.arguments(), body.results(), body.effects()).needed(),
              depth + 1);
      inner.before.addAll(waits);
      IntStream.range(0, call.inputs().size())
          .forEach(i -> inner.replaced.put(body.arguments().get(i), nameOf(call.inputs().get(i))));
      inner.addAll(node -> newCopy(function + "/" + node.name()));
      Set<String> after = new LinkedHashSet<>(waits);
      body.effects()
          .forEach(effect -> after.addAll(inner.effectsUpTo.getOrDefault(effect, Set.of())));
      String name = Objects.requireNonNull(newNames.get(call));
      put(NodeDef.newBuilder().setName(name).setOp("NoOp"), after);
      effectsUpTo.put(call, after);
      for (int port = 0; port < body.results().size(); port++) {
        String result = names.unique(NodeNames.legal(name + "/result"));
        AttrValue type =
            AttrValue.newBuilder().setType(call.view().list("Tout").getType(port)).build();
        put(
            NodeDef.newBuilder()
                .setName(result)
                .setOp("Identity")
                .putAttr("T", type)
                .addInput(inner.nameOf(body.results().get(port))),
            after);
        replaced.put(new Edge(call, port), result);
      }
    }

    private void put(NodeDef.Builder node, Set<String> waits) {
      waits.forEach(name -> node.addInput("^" + name));
      nodes.put(node.getName(), node.build());
      if (nodes.size() > MOST_NODES + graph.nodes().size()) {
        throw new IllegalArgumentException(
            "its functions expand to more than %s nodes, which is the limit."
                .formatted(MOST_NODES));
      }
    }
  }
}
