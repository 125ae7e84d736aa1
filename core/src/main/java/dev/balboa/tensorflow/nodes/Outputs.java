package dev.balboa.tensorflow.nodes;

import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.FunctionDef;
import dev.balboa.relocated.proto.OpDef;
import dev.balboa.tensorflow.export.OpOutputs;
import dev.balboa.tensorflow.export.OpOutputs.Output;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a node's op, or the function that it calls, declares about its outputs. */
public final class Outputs {
  private final NodeView node;
  private final List<Output> declared;

  private Outputs(NodeView node, List<Output> declared) {
    this.node = node;
    this.declared = declared;
  }

  /** Returns a node's outputs, or null if its op is not TensorFlow's and not in the library. */
  public static @Nullable Outputs of(NodeView node, Map<String, FunctionDef> library) {
    FunctionDef function = library.get(node.op());
    List<Output> declared =
        function == null
            ? OpOutputs.of(node.op())
            : function.getSignature().getOutputArgList().stream().map(Outputs::declared).toList();
    return declared == null ? null : new Outputs(node, declared);
  }

  static Output declared(OpDef.ArgDef argument) {
    return new Output(
        argument.getName(),
        argument.getTypeAttr() + argument.getTypeListAttr(),
        argument.getType().name(),
        argument.getNumberAttr() + argument.getTypeListAttr());
  }

  /** Returns how many tensors an output or argument stands for, given some attributes. */
  static int length(Output output, Map<String, AttrValue> attributes) {
    if (output.countAttribute().isEmpty()) {
      return 1;
    }
    AttrValue count =
        attributes.getOrDefault(output.countAttribute(), AttrValue.getDefaultInstance());
    if (count.getI() < 0 || count.getI() > Wiring.MOST_PORTS) {
      throw new IllegalArgumentException(
          "%s must be from 0 to %s, not %s."
              .formatted(output.countAttribute(), Wiring.MOST_PORTS, count.getI()));
    }
    return count.hasList() ? count.getList().getTypeCount() : (int) count.getI();
  }

  /** Returns how many outputs there are. */
  public int count() {
    return firstPort(declared.size());
  }

  /** Returns the type of an output, or DT_INVALID if the node does not tell. */
  public DataType type(int port) {
    int position = 0;
    while (firstPort(position + 1) <= port) {
      position++;
    }
    Output output = declared.get(position);
    if (output.typeAttribute().isEmpty() || !node.has(output.typeAttribute())) {
      return output.type().isEmpty() ? DataType.DT_INVALID : DataType.valueOf(output.type());
    }
    return output.typeAttribute().equals(output.countAttribute())
        ? node.list(output.typeAttribute()).getType(port - firstPort(position))
        : node.dataType(output.typeAttribute());
  }

  /** Returns the ports of a named output, from the first to before the last. */
  int[] range(String name) {
    for (int i = 0; i < declared.size(); i++) {
      if (declared.get(i).name().equals(name)) {
        return new int[] {firstPort(i), firstPort(i + 1)};
      }
    }
    throw new IllegalArgumentException("%s has no output named \"%s\".".formatted(node, name));
  }

  private int firstPort(int position) {
    int port = 0;
    for (Output output : declared.subList(0, position)) {
      port += length(output, node.def().getAttrMap());
      if (port > Wiring.MOST_PORTS) {
        throw new IllegalArgumentException(
            "%s has more than %s outputs.".formatted(node, Wiring.MOST_PORTS));
      }
    }
    return port;
  }
}
