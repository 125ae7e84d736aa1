package dev.balboa.tensorflow.builtins;

import static dev.balboa.tensorflow.builtins.Kernel.outputs;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.tensorflow.loaders.Registry;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Variables, and the ops that read them. A tensor that is fed for a handle reads as its value. */
final class VariableOps {

  private VariableOps() {}

  static @Nullable KernelLoader find(String op) {
    return switch (op) {
      case "Variable", "VariableV2", "VarHandleOp" ->
          (node, graph) -> {
            Object variable =
                VariableStore.holdsStrings(node)
                    ? graph.variables().stringVariable(node)
                    : graph.variables().slot(node);
            return _ -> outputs(variable);
          };
      case "ReadVariableOp" ->
          (node, _) -> {
            DType type = node.type("dtype");
            return in -> outputs(read(in, type));
          };
      case "IsVariableInitialized", "VarIsInitializedOp" ->
          (_, _) -> in -> outputs(Balboa.tensor(hasValue(in.value(0))));
      case "VariableShape" ->
          (node, _) -> {
            DType type = node.type("out_type", DType.INT32);
            return in -> outputs(in.tensor(0).shapeTensor().cast(type));
          };
      case "ResourceGather" ->
          (node, _) -> {
            Operation gather = Registry.as("GatherV2", 3, node);
            Tensor axis = Balboa.tensor(node.integer("batch_dims", 0));
            return in -> gather.apply(List.of(in.tensor(0), in.tensor(1), axis)).toArray();
          };
      case "ResourceGatherNd" ->
          (node, _) -> {
            Operation gather = Registry.as("GatherNd", 2, node);
            return in -> gather.apply(in.tensors()).toArray();
          };
      default -> null;
    };
  }

  private static Tensor read(NodeCall in, DType type) {
    Tensor value = in.tensor(0);
    if (value.dtype() != type) {
      throw new IllegalArgumentException(
          "it reads %s, but the variable holds %s.".formatted(type, value.dtype()));
    }
    return value;
  }

  private static boolean hasValue(Object variable) {
    return switch (variable) {
      case VariableSlot slot -> slot.cellOrNull() != null;
      case StringVariable strings -> strings.valueOrNull() != null;
      default -> true;
    };
  }
}
