package dev.balboa.tensorflow.builtins;

import dev.balboa.internal.proto.AttrValue;
import dev.balboa.internal.proto.DataType;
import dev.balboa.tensorflow.loaders.Loader;
import dev.balboa.tensorflow.loaders.Registry;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Finds the kernel of a node: one of this package's, or that of its op's loader. */
public final class Builtins {
  private enum Family {
    PLUMBING(PlumbingOps.OPS),
    FUNCTIONS(FunctionOps.OPS),
    VARIABLES(VariableOps.OPS),
    ASSIGNMENTS(AssignmentOps.OPS),
    TRAINING(TrainingOps.OPS),
    ARRAYS(ArrayOps.OPS),
    LISTS(ListOps.OPS),
    OPTIONALS(VariantOps.OPS),
    COMPLEX(ComplexOps.OPS);

    private final String ops;

    Family(String ops) {
      this.ops = ops;
    }
  }

  private static final Map<String, Family> FAMILIES = new HashMap<>();

  static {
    for (Family family : Family.values()) {
      for (String op : family.ops.strip().replace('\n', ' ').split(" ", -1)) {
        FAMILIES.put(op, family);
      }
    }
  }

  private Builtins() {}

  /** Returns the ops that have no loader, but can be run. */
  public static Set<String> ops() {
    return Collections.unmodifiableSet(FAMILIES.keySet());
  }

  /** Returns whether an op changes the variable that is its first input. */
  public static boolean assigns(String op) {
    Family family = FAMILIES.get(op);
    return family == Family.ASSIGNMENTS || family == Family.TRAINING;
  }

  /** Returns the kernel of a node whose op is a function of the library. */
  public static Kernel call(NodeView node, Surroundings graph) {
    return FunctionOps.direct(node, graph);
  }

  /**
   * Returns a node's kernel.
   *
   * @throws IllegalArgumentException if its op, or the value of an attribute, is not supported
   */
  public static Kernel load(NodeView node, Surroundings graph) {
    return switch (FAMILIES.get(node.op())) {
      case PLUMBING -> PlumbingOps.load(node);
      case FUNCTIONS -> FunctionOps.load(node, graph);
      case VARIABLES -> VariableOps.load(node, graph.variables());
      case ASSIGNMENTS -> AssignmentOps.load(node);
      case TRAINING -> TrainingOps.load(node);
      case ARRAYS -> ArrayOps.load(node);
      case LISTS -> ListOps.load(node);
      case OPTIONALS -> VariantOps.load(node);
      case COMPLEX -> ComplexOps.load(node);
      case null -> onTensors(node);
    };
  }

  /** Returns what a node's attributes would mean to another op, which has a loader. */
  static Operation as(String op, int inputCount, NodeView node) {
    return loaderOf(op)
        .load(new NodeView(node.def().toBuilder().setOp(op).build()).withInputCount(inputCount));
  }

  static AssertionError notInFamily(NodeView node) {
    return new AssertionError(node.op() + " is listed for a family that lacks it");
  }

  private static Loader loaderOf(String op) {
    return Registry.find(op)
        .orElseThrow(() -> new IllegalArgumentException("the op is not supported."));
  }

  private static Kernel onTensors(NodeView node) {
    Loader loader = loaderOf(node.op());
    for (Map.Entry<String, AttrValue> attribute : node.def().getAttrMap().entrySet()) {
      if (attribute.getValue().hasType() && !attribute.getKey().startsWith("_")) {
        if (attribute.getValue().getType() == DataType.DT_VARIANT) {
          return VariantOps.overload(node, attribute.getKey());
        }
        node.type(attribute.getKey());
      }
    }
    Operation operation = loader.load(node);
    if (node.op().equals("CheckNumerics")) {
      return PlumbingOps.keptWhenTraced(node, operation);
    }
    return in -> operation.apply(in.tensors()).toArray();
  }
}
