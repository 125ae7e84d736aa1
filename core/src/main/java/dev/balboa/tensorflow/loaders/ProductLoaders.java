package dev.balboa.tensorflow.loaders;

import static dev.balboa.DType.FLOAT32;
import static dev.balboa.tensorflow.nodes.Operation.binary;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.linalg.Linalg;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The products of matrices and vectors. */
final class ProductLoaders {
  private ProductLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "MatMul" -> node -> binary(product(node, "transpose_a", "transpose_b", 2));
      case "BatchMatMul", "BatchMatMulV2" ->
          node -> binary(product(node, "adj_x", "adj_y", Integer.MAX_VALUE));
      case "BatchMatMulV3" ->
          node -> inType(node.type("Tout"), product(node, "adj_x", "adj_y", Integer.MAX_VALUE));
      // Its operands are dense, and that they hold many zeros is only a hint.
      case "SparseMatMul" ->
          node -> inType(FLOAT32, product(node, "transpose_a", "transpose_b", 2));
      case "Einsum" ->
          node -> {
            String equation = node.string("equation");
            return Operation.single(in ->
                Balboa.einsum(equation, in.toArray(Tensor[]::new)).cast(in.getFirst().dtype()));
          };
      case "Cross" -> _ -> binary((a, b) -> Linalg.cross(a, b).cast(a.dtype()));
      default -> null;
    };
  }

  private static BinaryOperator<Tensor> product(
      NodeView node, String first, String second, int mostAxes) {
    boolean transposesFirst = node.bool(first, false);
    boolean transposesSecond = node.bool(second, false);
    UnaryOperator<Tensor> turned =
        first.startsWith("adj") ? x -> adjointIf(true, x) : Tensor::matrixTranspose;
    return (a, b) -> {
      Tensor left = Inputs.ranked(a, 2, mostAxes);
      Tensor right = Inputs.ranked(b, 2, mostAxes);
      return (transposesFirst ? turned.apply(left) : left)
          .matmul(transposesSecond ? turned.apply(right) : right);
    };
  }

  static Tensor adjointIf(boolean isAdjoint, Tensor x) {
    return isAdjoint ? x.matrixTranspose().conj() : x;
  }

  private static Operation inType(DType type, BinaryOperator<Tensor> product) {
    return binary((a, b) -> product.apply(a.cast(type), b.cast(type)));
  }
}
