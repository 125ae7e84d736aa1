package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.einsum;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.linalg.Linalg;
import org.jspecify.annotations.Nullable;

/** Matrix products and the determinant. */
final class ProductOps {
  private ProductOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "MatMul" -> single(call -> call.x().matmul(call.input(1)));
      case "Gemm" -> single(ProductOps::gemm);
      case "Einsum" ->
          single(call ->
              einsum(call.get("equation", String.class), call.inputs().toArray(Tensor[]::new))
                  .cast(call.x().dtype()));
      case "Det" -> single(call -> Linalg.det(Shapes.wide(call.x())).cast(call.x().dtype()));
      default -> null;
    };
  }

  private static Tensor gemm(Call call) {
    Tensor product =
        scaled(matrix(call, 0, "transA").matmul(matrix(call, 1, "transB")), call.real("alpha", 1));
    double beta = call.real("beta", 1);
    return (call.has(2) && beta != 0 ? product.add(scaled(call.input(2), beta)) : product)
        .cast(call.x().dtype());
  }

  private static Tensor matrix(Call call, int input, String transposed) {
    Tensor matrix = Inputs.ranked(call.input(input), 2, 2);
    return call.flag(transposed) ? matrix.transpose() : matrix;
  }

  private static Tensor scaled(Tensor x, double factor) {
    return factor == 1 ? x : (x.dtype().isFloating() ? x : x.cast(FLOAT64)).mul(factor);
  }
}
