package dev.balboa.tensorflow.model;

import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.FunctionDef;
import dev.balboa.relocated.proto.NameAttrList;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.relocated.proto.OpDef;
import dev.balboa.tensorflow.builtins.Run;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.FunctionBody;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A library, to which copies of functions are added that take values in place of handles. */
final class FrozenFunctions {
  private record Request(String function, Map<Integer, DataType> types, boolean isLoopBody) {}

  private final Map<String, FunctionDef> library;
  private final NodeNames names = new NodeNames();

  /** The name of each copy, or nothing if the function needs more than the values. */
  private final Map<Request, Optional<String>> copies = new HashMap<>();

  FrozenFunctions(Map<String, FunctionDef> original) {
    this.library = new HashMap<>(original);
    original.keySet().forEach(names::reserve);
  }

  /**
   * Returns an attribute in which each function is replaced by a copy, or null if one has none.
   *
   * @param types the type of each argument that was a handle, by its position
   */
  @Nullable AttrValue frozen(
      AttrValue attribute, Map<Integer, DataType> types, boolean isLoopBody, int depth) {
    AttrValue.Builder value = attribute.toBuilder();
    List<NameAttrList.Builder> functions =
        attribute.hasFunc()
            ? List.of(value.getFuncBuilder())
            : attribute.getList().getFuncCount() > 0
                ? value.getListBuilder().getFuncBuilderList()
                : List.of();
    for (NameAttrList.Builder function : functions) {
      Request request = new Request(function.getName(), types, isLoopBody);
      if (!copies.containsKey(request)) {
        Run.checkDepth(depth, "freeze: the function \"" + function.getName() + "\"");
        copies.put(request, copy(request, function.build(), depth));
      }
      Optional<String> name = copies.getOrDefault(request, Optional.empty());
      if (name.isEmpty()) {
        return null;
      }
      function.setName(name.get());
    }
    return value.build();
  }

  /** Returns the functions that some nodes can reach. */
  List<FunctionDef> calledBy(List<NodeDef> nodes) {
    Map<String, FunctionDef> called = new TreeMap<>();
    Deque<NodeDef> unvisited = new ArrayDeque<>(nodes);
    while (!unvisited.isEmpty()) {
      for (String name : namesIn(unvisited.pop())) {
        FunctionDef function = library.get(name);
        if (function != null && called.put(name, function) == null) {
          unvisited.addAll(function.getNodeDefList());
        }
      }
    }
    return List.copyOf(called.values());
  }

  private static List<String> namesIn(NodeDef node) {
    List<String> names = new ArrayList<>(List.of(node.getOp()));
    for (AttrValue value : node.getAttrMap().values()) {
      names.add(value.getFunc().getName());
      value.getList().getFuncList().forEach(function -> names.add(function.getName()));
    }
    return names;
  }

  private Optional<String> copy(Request request, NameAttrList call, int depth) {
    FunctionBody body = new FunctionBody(call, library);
    FunctionDef original = Objects.requireNonNull(library.get(request.function()));
    FrozenNodes nodes = new FrozenNodes(body.wiring(), this, depth);
    OpDef.Builder signature = original.getSignature().toBuilder();
    request
        .types()
        .forEach((position, type) -> {
          nodes.replaceHandle(body.arguments().get(position), type);
          retype(signature.getInputArgBuilder(position), type);
        });
    FunctionDef.Builder copy =
        FunctionDef.newBuilder()
            .addAllNodeDef(nodes.rewrite())
            .putAllControlRet(original.getControlRetMap());
    original.getRetMap().forEach((result, source) -> copy.putRet(result, nodes.renamed(source)));
    for (int i = 0; i < body.results().size(); i++) {
      Edge result = body.results().get(i);
      DataType type = nodes.valueType(result);
      boolean isPassedOn = request.isLoopBody() && result.source().equals(body.arguments().get(i));
      if (nodes.isDropped(result.node()) || (type != null && !isPassedOn)) {
        return Optional.empty();
      }
      if (type != null) {
        retype(signature.getOutputArgBuilder(i), type);
      }
    }
    if (body.effects().stream().anyMatch(nodes::isDropped)) {
      return Optional.empty();
    }
    String name = names.unique(request.function() + "_frozen");
    library.put(name, copy.setSignature(signature.setName(name)).build());
    return Optional.of(name);
  }

  private static void retype(OpDef.ArgDef.Builder argument, DataType type) {
    String name = argument.getName();
    argument.clear().setName(name).setType(type);
  }
}
