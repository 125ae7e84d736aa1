package dev.balboa.tensorflow.builtins;

import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.tensorflow.export.OpOutputs;
import dev.balboa.tensorflow.loaders.NodeLoader;
import dev.balboa.tensorflow.loaders.Registry;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import dev.balboa.tensorflow.text.TextLoader;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the kernel of a node: one of this package's, or that of its op's loader. */
public final class Builtins {
  private Builtins() {}

  /** Returns the ops that have no loader, but can be run. */
  public static Set<String> ops() {
    return OpOutputs.ops().filter(Builtins::has).collect(Collectors.toSet());
  }

  /** Returns whether an op is one of {@link #ops}. */
  public static boolean has(String op) {
    return find(op) != null || TextLoader.find(op) != null;
  }

  /** Returns whether an op changes the variable that is its first input. */
  public static boolean assigns(String op) {
    return AssignmentOps.find(op) != null || TrainingOps.find(op) != null;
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
    NodeView plain = StringKernels.onNumbers(node);
    KernelLoader loader = find(node.op());
    if (loader != null) {
      return loader.load(plain, graph);
    }
    Kernel onStrings = Registry.isUsers(node.op()) ? null : StringKernels.find(node);
    return onStrings != null ? onStrings : onTensors(plain);
  }

  private static @Nullable KernelLoader find(String op) {
    KernelLoader loader = PlumbingOps.find(op);
    loader = loader != null ? loader : FunctionOps.find(op);
    loader = loader != null ? loader : VariableOps.find(op);
    loader = loader != null ? loader : AssignmentOps.find(op);
    loader = loader != null ? loader : TrainingOps.find(op);
    loader = loader != null ? loader : ArrayOps.find(op);
    loader = loader != null ? loader : ListOps.find(op);
    loader = loader != null ? loader : TableOps.find(op);
    return loader != null ? loader : VariantOps.find(op);
  }

  private static NodeLoader loaderOf(String op) {
    return Registry.find(op)
        .orElseThrow(() -> new IllegalArgumentException("the op is not supported."));
  }

  private static Kernel onTensors(NodeView node) {
    NodeLoader loader = loaderOf(node.op());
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
