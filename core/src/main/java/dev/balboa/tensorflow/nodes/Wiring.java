package dev.balboa.tensorflow.nodes;

import dev.balboa.internal.tensor.text.Words;
import dev.balboa.relocated.proto.FunctionDef;
import dev.balboa.relocated.proto.GraphDef;
import dev.balboa.relocated.proto.NodeDef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of a graph or of a function's body, joined and checked. Every method that takes a name
 * throws an {@link IllegalArgumentException} if there is no such thing.
 */
public final class Wiring {
  /** More outputs than any real node has, and few enough to index by. */
  static final int MOST_PORTS = 1 << 20;

  /** Starts the name of an input from beyond an export scope, which a run must feed. */
  private static final String UNBOUND = "$unbound_inputs_";

  private final Map<String, FunctionDef> library;
  private final List<Vertex> nodes = new ArrayList<>();
  private final Map<String, Vertex> byName = new HashMap<>();
  private final Frame outermost = new Frame("", null);

  Wiring(Map<String, FunctionDef> library) {
    this.library = library;
  }

  /** Joins a graph's nodes, or throws if the graph is damaged. Functions are joined when needed. */
  public static Wiring of(GraphDef graph) {
    Map<String, FunctionDef> library = new LinkedHashMap<>();
    for (FunctionDef function : graph.getLibrary().getFunctionList()) {
      FunctionDef other = library.put(function.getSignature().getName(), function);
      if (other != null && !other.equals(function)) {
        throw new IllegalArgumentException(
            "two functions are named \"%s\".".formatted(function.getSignature().getName()));
      }
    }
    Wiring wiring = new Wiring(library);
    for (NodeDef node : graph.getNodeList()) {
      wiring.add(checkName(node));
    }
    wiring.connect(input -> List.of(wiring.input(input)));
    return wiring;
  }

  /** Returns the nodes, in the file's order. */
  public List<Vertex> nodes() {
    return nodes;
  }

  /** Returns the nodes, each after its inputs, but for a loop's back edges. */
  public List<Vertex> inOrder() {
    return Ordering.inputsFirst(nodes);
  }

  /** Returns the graph's functions by their names. */
  public Map<String, FunctionDef> library() {
    return library;
  }

  /** Returns whether some node has a name. */
  public boolean has(String name) {
    return byName.containsKey(name);
  }

  /** Returns the node of a name. */
  public Vertex node(String name) {
    Vertex node = byName.get(name);
    if (node == null) {
      throw new IllegalArgumentException("there is no node \"%s\".".formatted(name));
    }
    return node;
  }

  /** Returns the output that {@code "node"} or {@code "node:port"} names. */
  public Edge output(String name) {
    int colon = name.lastIndexOf(':');
    if (colon < 0 || has(name)) {
      return new Edge(node(name), 0);
    }
    Vertex node = node(name.substring(0, colon));
    int port = index(name.substring(colon + 1), name);
    Outputs outputs = port == 0 ? null : outputsOf(node);
    if (outputs != null && port >= outputs.count()) {
      throw new IllegalArgumentException(
          "there is no \"%s\": %s has %s outputs.".formatted(name, node, outputs.count()));
    }
    return new Edge(node, port);
  }

  /** Returns what is declared of a node's outputs, if its op is known. */
  public @Nullable Outputs outputsOf(Vertex node) {
    return Outputs.of(node.view(), library);
  }

  static int index(String digits, String name) {
    boolean isNumber = !digits.isEmpty() && digits.length() < 9;
    for (int i = 0; i < digits.length(); i++) {
      isNumber &= digits.charAt(i) >= '0' && digits.charAt(i) <= '9';
    }
    if (!isNumber || Integer.parseInt(digits) >= MOST_PORTS) {
      throw new IllegalArgumentException(
          "\"%s\" does not end in an output's number.".formatted(name));
    }
    return Integer.parseInt(digits);
  }

  Vertex add(NodeDef def) {
    Vertex node = new Vertex(nodes.size(), new NodeView(def), outermost);
    if (byName.put(def.getName(), node) != null) {
      throw new IllegalArgumentException("two nodes are named \"%s\".".formatted(def.getName()));
    }
    nodes.add(node);
    return node;
  }

  /** Looks up every input, refuses cycles, and finds each node's frame. */
  void connect(Function<String, List<Edge>> dataInput) {
    for (Vertex node : List.copyOf(nodes)) {
      try {
        for (String input : node.view().def().getInputList()) {
          if (input.startsWith("^")) {
            node.connect(new Edge(input(input.substring(1)).node(), Edge.CONTROL));
          } else {
            dataInput.apply(input).forEach(node::connect);
          }
        }
      } catch (IllegalArgumentException problem) {
        throw node.view().blame(problem);
      }
    }
    checkPorts();
    for (Vertex node : inOrder()) {
      try {
        node.place();
      } catch (IllegalArgumentException problem) {
        throw node.view().blame(problem);
      }
    }
  }

  /**
   * A run has a slot for each output up to the last that is read, so short names can claim many.
   */
  private void checkPorts() {
    int[] lastRead = new int[nodes.size()];
    long edges = 0;
    for (Vertex node : nodes) {
      for (Edge edge : node.edges()) {
        lastRead[edge.node().id()] = Math.max(lastRead[edge.node().id()], edge.port());
        edges++;
      }
    }
    if (IntStream.of(lastRead).asLongStream().sum() > edges + MOST_PORTS) {
      throw new IllegalArgumentException(
          "its nodes have more than %s outputs that none reads, which is the limit."
              .formatted(MOST_PORTS));
    }
  }

  private Edge input(String name) {
    if (name.startsWith(UNBOUND) && !has(name)) {
      add(NodeDef.newBuilder().setName(name).setOp("Placeholder").build());
    }
    return output(name);
  }

  private static NodeDef checkName(NodeDef node) {
    String name = node.getName();
    boolean isValid = !name.isEmpty();
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      isValid &=
          (c < 128 && Character.isLetterOrDigit(c)) || (i == 0 ? "." : "._-/>").indexOf(c) >= 0;
    }
    if (!isValid || node.getOp().isEmpty()) {
      throw new IllegalArgumentException(
          "the node \"%s\" has %s."
              .formatted(Words.oneLine(name, 200), isValid ? "no op" : "no valid name"));
    }
    return node;
  }
}
