package dev.balboa.tensorflow.run;

import dev.balboa.relocated.proto.FunctionDef;
import dev.balboa.relocated.proto.NameAttrList;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.tensorflow.builtins.Builtins;
import dev.balboa.tensorflow.builtins.Run;
import dev.balboa.tensorflow.builtins.TableOps;
import dev.balboa.tensorflow.export.OpOutputs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Tells what a node does besides giving results, the functions that it calls included. */
final class Effects {
  /** In rising order. */
  enum Kind {
    NONE,
    CHECKS,
    CHANGES
  }

  private final Map<String, FunctionDef> library;
  private final Map<String, Kind> ofFunctions = new HashMap<>();

  Effects(Map<String, FunctionDef> library) {
    this.library = library;
  }

  Kind of(NodeDef node) {
    return of(node, 0);
  }

  private Kind of(NodeDef node, int depth) {
    Stream<NameAttrList> attributes =
        node.getAttrMap().values().stream()
            .flatMap(value ->
                value.hasFunc()
                    ? Stream.of(value.getFunc())
                    : value.getList().getFuncList().stream());
    return Stream.concat(attributes.map(NameAttrList::getName), Stream.of(node.getOp()))
        .filter(library::containsKey)
        .map(name -> ofFunction(name, depth + 1))
        .reduce(own(node.getOp()), Effects::larger);
  }

  /** An op that we do not know, and that has no results, can only be there to change something. */
  private Kind own(String op) {
    if (op.equals("Assert") || op.startsWith("CheckNumerics")) {
      return Kind.CHECKS;
    }
    boolean isUnknownEffect =
        !Builtins.has(op)
            && !library.containsKey(op)
            && (OpOutputs.of(op) == null || List.of().equals(OpOutputs.of(op)));
    return Builtins.assigns(op)
            || TableOps.changes(op)
            || op.matches("Stack(Push|Pop).*|TensorArray(Write|Scatter|Split).*")
            || isUnknownEffect
        ? Kind.CHANGES
        : Kind.NONE;
  }

  private Kind ofFunction(String name, int depth) {
    Run.checkDepth(depth, name);
    if (ofFunctions.putIfAbsent(name, Kind.CHANGES)
        == null) { // That is the answer for one that calls itself.
      ofFunctions.put(
          name,
          Objects.requireNonNull(library.get(name)).getNodeDefList().stream()
              .map(node -> of(node, depth))
              .reduce(Kind.NONE, Effects::larger));
    }
    return Objects.requireNonNull(ofFunctions.get(name));
  }

  private static Kind larger(Kind a, Kind b) {
    return a.compareTo(b) > 0 ? a : b;
  }
}
