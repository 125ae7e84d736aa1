package dev.balboa.tensorflow.builtins;

import static dev.balboa.tensorflow.builtins.Kernel.outputs;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;

/** Variables, and the ops that read them. A tensor that is fed for a handle reads as its value. */
final class VariableOps {
  static final String OPS =
      """
      Variable VariableV2 VarHandleOp ReadVariableOp IsVariableInitialized VarIsInitializedOp
      VariableShape ResourceGather ResourceGatherNd
      """;

  private VariableOps() {}

  static Kernel load(NodeView node, VariableStore variables) {
    return switch (node.op()) {
      case "Variable", "VariableV2", "VarHandleOp" -> {
        VariableSlot variable = variables.slot(node);
        yield _ -> outputs(variable);
      }
      case "ReadVariableOp" -> {
        DType type = node.type("dtype");
        yield in -> outputs(read(in, type));
      }
      case "IsVariableInitialized", "VarIsInitializedOp" ->
          in ->
              outputs(
                  Balboa.tensor(
                      !(in.value(0) instanceof VariableSlot slot) || slot.cellOrNull() != null));
      case "VariableShape" -> {
        DType type = node.type("out_type", DType.INT32);
        yield in -> outputs(in.tensor(0).shapeTensor().cast(type));
      }
      case "ResourceGather" -> {
        Operation gather = Builtins.as("GatherV2", 3, node);
        Tensor axis = Balboa.tensor(node.integer("batch_dims", 0));
        yield in -> gather.apply(List.of(in.tensor(0), in.tensor(1), axis)).toArray();
      }
      case "ResourceGatherNd" -> {
        Operation gather = Builtins.as("GatherNd", 2, node);
        yield in -> gather.apply(in.tensors()).toArray();
      }
      default -> throw Builtins.notInFamily(node);
    };
  }

  private static Tensor read(Call in, DType type) {
    Tensor value = in.tensor(0);
    if (value.dtype() != type) {
      throw new IllegalArgumentException(
          "it reads %s, but the variable holds %s.".formatted(type, value.dtype()));
    }
    return value;
  }
}
