package dev.balboa.tensorflow.builtins;

import static dev.balboa.tensorflow.builtins.Kernel.outputs;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.tensorflow.loaders.Registry;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ops that set a variable, or some of its rows. Each gives the variable back: that is the
 * output of those on references, and those on handles have none that could be read.
 */
final class AssignmentOps {

  /** Computes a variable's next value from the present one and the node's inputs. */
  private interface Change {
    Tensor apply(Tensor now, NodeCall in);
  }

  private AssignmentOps() {}

  static @Nullable KernelLoader find(String op) {

    return switch (op) {
      case "Assign" -> (node, _) -> assign(node.bool("validate_shape", true));
      case "AssignVariableOp" -> (node, _) -> assign(node.bool("validate_shape", false));
      case "AssignAdd", "AssignAddVariableOp" ->
          (_, _) -> update((now, in) -> now.add(alike(now, in.tensor(1))));
      case "AssignSub", "AssignSubVariableOp" ->
          (_, _) -> update((now, in) -> now.sub(alike(now, in.tensor(1))));
      case "DestroyResourceOp" -> (node, _) -> destroy(node.bool("ignore_lookup_error", true));
      case "ScatterUpdate", "ResourceScatterUpdate" ->
          (_, _) -> scatter((now, rows, values) -> now.at(rows).set(values));
      case "ScatterAdd", "ResourceScatterAdd" ->
          (_, _) -> scatter((now, rows, values) -> now.at(rows).add(values));
      case "ScatterSub", "ResourceScatterSub" ->
          (_, _) -> scatter((now, rows, values) -> now.at(rows).add(values.neg()));
      case "ScatterMin", "ResourceScatterMin" ->
          (_, _) -> scatter((now, rows, values) -> now.at(rows).min(values));
      case "ScatterMax", "ResourceScatterMax" ->
          (_, _) -> scatter((now, rows, values) -> now.at(rows).max(values));
      case "ScatterMul", "ResourceScatterMul" -> (node, _) -> scatterProduct(node, "Mul");
      case "ScatterDiv", "ResourceScatterDiv" -> (node, _) -> scatterProduct(node, "Div");
      case "ScatterNdUpdate",
          "ResourceScatterNdUpdate",
          "ScatterNdAdd",
          "ResourceScatterNdAdd",
          "ScatterNdSub",
          "ResourceScatterNdSub" ->
          (node, _) -> {
            Operation scatter =
                Registry.as(
                    op.replace("Resource", "").replace("ScatterNd", "TensorScatter"), 3, node);
            return update(
                (now, in) -> scatter.apply(List.of(now, in.tensor(1), in.tensor(2))).getFirst());
          };
      default -> null;
    };
  }

  /** Returns a tensor, or throws unless it has a variable's shape. */
  static Tensor alike(Tensor variable, Tensor other) {
    return EnsureShape.to("update", "the operand", other, Spec.of(variable));
  }

  private static Kernel assign(boolean keepsShape) {
    return in -> {
      if (in.value(0) instanceof StringVariable strings) {
        strings.assign(in.strings(1));
        return outputs(strings);
      }
      VariableSlot variable = in.value(0, VariableSlot.class);
      Tensor value = in.tensor(1);
      VariableCell cell = variable.cellOrNull();
      Shape shape = cell == null ? variable.declared().shape() : cell.shape();
      if (keepsShape && !shape.isCompatibleWith(value.shape())) {
        throw new InvalidShapeException(
            "the variable \"%s\" has the shape %s, not %s."
                .formatted(variable.name(), shape, value.shape()));
      }
      variable.assign(value);
      return outputs(variable);
    };
  }

  private static Kernel destroy(boolean mayBeEmpty) {
    return in -> {
      VariableSlot variable = in.value(0, VariableSlot.class);
      if (!mayBeEmpty) {
        variable.cell();
      }
      variable.clear("has been destroyed.");
      return Kernel.NOTHING;
    };
  }

  private static Kernel update(Change change) {
    return in -> {
      in.value(0, VariableSlot.class).cell().update(now -> change.apply(now, in));
      return outputs(in.value(0));
    };
  }

  private interface RowChange {
    Tensor apply(Tensor now, Tensor rows, Tensor values);
  }

  private static Kernel scatter(RowChange change) {
    return update((now, in) -> {
      Tensor rows = in.tensor(1);
      Tensor values = in.tensor(2);
      Shape expected =
          rows.shape().concatenateWith(now.shape().withRankAtLeast(1).slice(1, now.rank()));
      if (values.rank() > 0 && !expected.isCompatibleWith(values.shape())) {
        throw new InvalidShapeException(
            "the updates must be a scalar or %s, not %s.".formatted(expected, values.shape()));
      }
      Tensor inRange = rows.ge(0).logicalAnd(rows.cast(DType.INT64).lt(now.size(0)));
      return change.apply(
          now, RuntimeCheck.that("scatter", inRange, "an index is out of range", rows), values);
    });
  }

  /** A row that is named twice takes both factors, so those are multiplied first. */
  private static Kernel scatterProduct(NodeView node, String op) {
    Operation product = Registry.as("UnsortedSegmentProd", 3, node);
    Operation combine = Registry.as(op, 2, node);
    return scatter((now, rows, values) -> {
      Tensor spread = values.broadcastTo(now.take(rows, 0).shapeTensor());
      Tensor factors = product.apply(List.of(spread, rows, Balboa.tensor(now.size(0)))).getFirst();
      return combine.apply(List.of(now, factors)).getFirst();
    });
  }
}
