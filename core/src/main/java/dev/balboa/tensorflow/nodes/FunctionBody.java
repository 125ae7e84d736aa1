package dev.balboa.tensorflow.nodes;

import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.FunctionDef;
import dev.balboa.relocated.proto.NameAttrList;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.relocated.proto.OpDef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** A function of the library, joined for some values of its attributes. */
public final class FunctionBody {
  /** The op of the nodes that stand for arguments. */
  public static final String ARGUMENT = "_Arg";

  /** TensorFlow names each tensor that a function reads. A list can be named whole in few bytes. */
  private static final int MOST_IN_LISTS = 1024;

  private final Wiring wiring;
  private final Map<String, AttrValue> attributes = new HashMap<>();
  private final Map<String, List<Edge>> argumentsByName = new HashMap<>();
  private final List<Edge> arguments = new ArrayList<>();
  private final List<Edge> results = new ArrayList<>();
  private final List<Vertex> effects = new ArrayList<>();
  private long inLists;

  /** Joins the function that a node names, or throws if it is missing or damaged. */
  public FunctionBody(NameAttrList call, Map<String, FunctionDef> library) {
    FunctionDef function = library.get(call.getName());
    if (function == null) {
      throw new IllegalArgumentException("it is not in the graph's library.");
    }
    OpDef signature = function.getSignature();
    wiring = new Wiring(library);
    for (OpDef.AttrDef attribute : signature.getAttrList()) {
      attributes.put(
          attribute.getName(),
          call.getAttrOrDefault(attribute.getName(), attribute.getDefaultValue()));
    }
    signature.getInputArgList().forEach(this::addArgument);
    function
        .getNodeDefList()
        .forEach(node -> wiring.add(attributes.isEmpty() ? node : filledIn(node)));
    wiring.connect(this::input);
    for (OpDef.ArgDef result : signature.getOutputArgList()) {
      if (!function.containsRet(result.getName())) {
        throw new IllegalArgumentException(
            "it returns nothing for \"%s\".".formatted(result.getName()));
      }
      results.addAll(input(function.getRetOrThrow(result.getName())));
    }
    new TreeSet<>(function.getControlRetMap().values())
        .forEach(name -> effects.add(wiring.node(name)));
  }

  /** Returns its nodes, with one for each argument first. */
  public Wiring wiring() {
    return wiring;
  }

  /** Returns its arguments, with lists spread out. */
  public List<Edge> arguments() {
    return arguments;
  }

  /** Returns what it returns. */
  public List<Edge> results() {
    return results;
  }

  /** Returns the nodes that a call runs though no result needs them. */
  public List<Vertex> effects() {
    return effects;
  }

  private void addArgument(OpDef.ArgDef argument) {
    Vertex node =
        wiring.add(NodeDef.newBuilder().setName(argument.getName()).setOp(ARGUMENT).build());
    List<Edge> members = ports(node, 0, Outputs.length(Outputs.declared(argument), attributes));
    argumentsByName.put(argument.getName(), members);
    arguments.addAll(members);
  }

  /** Looks up {@code argument}, {@code node:output}, or either with an index. */
  private List<Edge> input(String name) {
    String[] parts = name.split(":", -1);
    List<Edge> argument = argumentsByName.get(parts[0]);
    int named = argument != null ? 1 : 2;
    if (parts.length != named && parts.length != named + 1) {
      wiring.node(parts[0]);
      throw new IllegalArgumentException(
          "\"%s\" is not of the form node:output:index.".formatted(name));
    }
    int index = parts.length == named ? -1 : Wiring.index(parts[named], name);
    if (argument != null) {
      return index < 0
          ? ports(wiring.node(parts[0]), 0, argument.size())
          : List.of(argument.get(within(index, argument.size(), name)));
    }
    Vertex node = wiring.node(parts[0]);
    Outputs outputs = wiring.outputsOf(node);
    if (outputs == null) {
      // A user's op. Its names are unknown, so the interpreter lets it have only one output here.
      return List.of(new Edge(node, Math.max(index, 0)));
    }
    int[] range = outputs.range(parts[1]);
    return index < 0
        ? ports(node, range[0], range[1])
        : List.of(new Edge(node, range[0] + within(index, range[1] - range[0], name)));
  }

  private static int within(int index, int length, String name) {
    if (index >= length) {
      throw new IllegalArgumentException(
          "there is no \"%s\": that list has %s members.".formatted(name, length));
    }
    return index;
  }

  private List<Edge> ports(Vertex node, int start, int end) {
    inLists += Math.max(0, end - start - 1);
    if (inLists > MOST_IN_LISTS) {
      throw new IllegalArgumentException(
          "the lists that it names whole hold more than %s tensors, which is the limit."
              .formatted(MOST_IN_LISTS));
    }
    return IntStream.range(start, end).mapToObj(port -> new Edge(node, port)).toList();
  }

  private NodeDef filledIn(NodeDef node) {
    NodeDef.Builder copy = node.toBuilder();
    node.getAttrMap().forEach((name, value) -> copy.putAttr(name, filledIn(value)));
    return copy.build();
  }

  private AttrValue filledIn(AttrValue value) {
    if (!value.hasFunc()) {
      return value.hasPlaceholder()
          ? attributes.getOrDefault(value.getPlaceholder(), value)
          : value;
    }
    AttrValue.Builder copy = value.toBuilder();
    value
        .getFunc()
        .getAttrMap()
        .forEach((name, inner) -> copy.getFuncBuilder().putAttr(name, filledIn(inner)));
    return copy.build();
  }
}
