package dev.balboa.tensorflow.model;

import dev.balboa.Balboa;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.tensorflow.builtins.Builtins;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.FunctionBody;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.nodes.Wiring;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the nodes of a graph or a function, in which some outputs now give a variable's value
 * where they gave its handle or reference. A node that needs more than the value is dropped, with
 * all that depends on it.
 */
final class FrozenNodes {
  private final Wiring wiring;
  private final FrozenFunctions functions;

  /** How many calls deep these nodes lie. */
  private final int depth;

  private final Map<Edge, DataType> handles = new HashMap<>();
  private final Set<Edge> references = new HashSet<>();
  private final Map<Vertex, NodeDef> replaced = new HashMap<>();
  private final List<NodeDef> added = new ArrayList<>();
  private final Set<Vertex> dropped = new HashSet<>();
  private final NodeNames names = new NodeNames();

  FrozenNodes(Wiring wiring, FrozenFunctions functions, int depth) {
    this.wiring = wiring;
    this.functions = functions;
    this.depth = depth;
    wiring.nodes().forEach(node -> names.reserve(node.name()));
  }

  void replaceVariable(Vertex variable, NodeDef constant) {
    replaced.put(variable, constant);
    if (variable.op().equals("VarHandleOp")) {
      replaceHandle(new Edge(variable, 0), constant.getAttrOrThrow("dtype").getType());
    } else {
      references.add(new Edge(variable, 0));
    }
  }

  void replaceHandle(Edge handle, DataType type) {
    handles.put(handle, type);
  }

  /** Returns the type of the value that an output now gives in place of a handle, if it does. */
  @Nullable DataType valueType(Edge output) {
    return handles.get(output);
  }

  void drop(Vertex node) {
    dropped.add(node);
  }

  boolean isDropped(Vertex node) {
    return dropped.contains(node);
  }

  /** Returns the nodes that are left. */
  List<NodeDef> rewrite() {
    for (Vertex node : wiring.inOrder()) {
      if (node.inputs().stream().anyMatch(handles::containsKey)) {
        rewriteHandleUser(node);
      } else if (!node.inputs().isEmpty() && references.contains(node.inputs().getFirst())) {
        rewriteReferenceUser(node);
      }
    }
    dropDependents();
    List<NodeDef> kept = new ArrayList<>(added);
    for (Vertex node : wiring.nodes()) {
      if (!isDropped(node) && !node.op().equals(FunctionBody.ARGUMENT)) {
        // These may name a dropped node, or give a handle's shape.
        NodeDef.Builder def =
            replaced.getOrDefault(node, node.view().def()).toBuilder()
                .removeAttr("_class")
                .removeAttr("_output_shapes");
        for (int i = 0; i < def.getInputCount(); i++) {
          def.setInput(i, renamed(def.getInput(i)));
        }
        kept.add(def.build());
      }
    }
    return kept;
  }

  /** Returns an input as a function's body must name it now: a read has become an Identity. */
  String renamed(String input) {
    int at = input.indexOf(":value");
    Vertex node = at < 0 ? null : wiring.node(input.substring(0, at));
    return node != null && node.op().equals("ReadVariableOp") && replaced.containsKey(node)
        ? input.replace(":value", ":output")
        : input;
  }

  private void rewriteReferenceUser(Vertex node) {
    if (node.op().startsWith("Ref")) {
      replaced.put(
          node, node.view().def().toBuilder().setOp(node.op().substring("Ref".length())).build());
      references.addAll(List.of(new Edge(node, 0), new Edge(node, 1)));
    } else if (Builtins.assigns(node.op())
        || node.op().contains("Apply")
        || node.op().equals("IsVariableInitialized")
        || node.op().equals("CountUpTo")) {
      dropped.add(node);
    }
  }

  private void rewriteHandleUser(Vertex node) {
    NodeDef def =
        switch (node.op()) {
          case "Identity", "Enter", "Switch" -> passer(node);
          case "ReadVariableOp" -> reader(node, "Identity", "T").build();
          case "VariableShape" -> reader(node, "Shape", "T", "out_type").build();
          case "ResourceGatherNd" -> reader(node, "GatherNd", "Tparams", "Tindices").build();
          case "ResourceGather" -> gather(node);
          case "PartitionedCall", "StatefulPartitionedCall" -> call(node, 0, "Tin");
          case "If", "StatelessIf", "Case", "StatelessCase" -> call(node, 1, "Tin");
          case "While", "StatelessWhile" -> loop(node);
          default -> null;
        };
    if (def == null) {
      dropped.add(node);
    } else {
      replaced.put(node, def);
    }
  }

  private NodeDef passer(Vertex node) {
    DataType type = Objects.requireNonNull(handles.get(node.inputs().getFirst()));
    replaceHandle(new Edge(node, 0), type);
    replaceHandle(new Edge(node, 1), type);
    return node.view().def().toBuilder().putAttr("T", typeAttribute(type)).build();
  }

  private NodeDef.Builder reader(Vertex node, String op, String typeAttribute, String... carried) {
    NodeDef old = node.view().def();
    NodeDef.Builder def =
        NodeDef.newBuilder().setName(node.name()).setOp(op).addAllInput(old.getInputList());
    Stream.of(carried)
        .filter(old::containsAttr)
        .forEach(name -> def.putAttr(name, old.getAttrOrThrow(name)));
    return def.putAttr(
        typeAttribute,
        typeAttribute(Objects.requireNonNull(handles.get(node.inputs().getFirst()))));
  }

  private NodeDef gather(Vertex node) {
    String name = names.unique(node.name() + "/axis");
    NodeDef.Builder axis =
        FrozenGraph.constant(name, (Dense) Balboa.tensor(node.view().integer("batch_dims", 0)))
            .toBuilder();
    if (node.frame().isLoop()) {
      axis.addInput("^" + node.inputs().getFirst().node().name());
    }
    added.add(axis.build());
    NodeDef.Builder def = reader(node, "GatherV2", "Tparams", "Tindices", "batch_dims");
    List<String> inputs = new ArrayList<>(def.getInputList());
    inputs.add(2, depth == 0 ? name : name + ":output:0");
    return def.clearInput()
        .addAllInput(inputs)
        .putAttr("Taxis", typeAttribute(DataType.DT_INT64))
        .build();
  }

  private @Nullable NodeDef loop(Vertex node) {
    for (int i = 0; i < node.inputs().size(); i++) {
      DataType type = handles.get(node.inputs().get(i));
      if (type != null) {
        replaceHandle(new Edge(node, i), type);
      }
    }
    NodeDef def = call(node, 0, "T");
    return def == null ? null : def.toBuilder().removeAttr("output_shapes").build();
  }

  private @Nullable NodeDef call(Vertex node, int firstArgument, String typesAttribute) {
    Map<Integer, DataType> types = new TreeMap<>();
    AttrValue.Builder all = AttrValue.newBuilder().setList(node.view().list(typesAttribute));
    for (int i = firstArgument; i < node.inputs().size(); i++) {
      DataType type = handles.get(node.inputs().get(i));
      if (type != null) {
        types.put(i - firstArgument, type);
        all.getListBuilder().setType(i - firstArgument, type);
      }
    }
    NodeDef.Builder def =
        NodeDef.newBuilder()
            .setName(node.name())
            .setOp(node.op())
            .addAllInput(node.view().def().getInputList());
    for (Map.Entry<String, AttrValue> attribute : node.view().def().getAttrMap().entrySet()) {
      AttrValue value =
          functions.frozen(
              attribute.getValue(), types, attribute.getKey().equals("body"), depth + 1);
      if (value == null) {
        return null;
      }
      if (!attribute.getKey().startsWith("_")) {
        def.putAttr(attribute.getKey(), value);
      }
    }
    return def.putAttr(typesAttribute, all.build()).build();
  }

  private void dropDependents() {
    Map<Vertex, List<Vertex>> readers = new HashMap<>();
    wiring
        .nodes()
        .forEach(node ->
            node.edges()
                .forEach(edge ->
                    readers.computeIfAbsent(edge.node(), _ -> new ArrayList<>()).add(node)));
    Deque<Vertex> unvisited = new ArrayDeque<>(dropped);
    while (!unvisited.isEmpty()) {
      readers.getOrDefault(unvisited.pop(), List.of()).stream()
          .filter(dropped::add)
          .forEach(unvisited::add);
    }
    added.removeIf(
        axis -> axis.getInputCount() > 0 && isDropped(wiring.node(axis.getInput(0).substring(1))));
  }

  private static AttrValue typeAttribute(DataType type) {
    return AttrValue.newBuilder().setType(type).build();
  }
}
