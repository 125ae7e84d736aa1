package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.INT8;
import static dev.balboa.DType.UINT8;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.matmul.ByteProduct;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operators on integers that stand for floats, by a scale and a zero point. */
final class QuantisedOps {
  private QuantisedOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "QuantizeLinear" -> single(QuantisedOps::quantised);
      case "DequantizeLinear" -> single(QuantisedOps::dequantised);
      case "DynamicQuantizeLinear" -> call -> dynamic(call.x());
      case "MatMulInteger" ->
          single(call ->
              product(call.x(), zeroPoint(call, 2, 0), call.input(1), zeroPoint(call, 3, 1)));
      case "QLinearMatMul" -> single(QuantisedOps::linearProduct);
      case "ConvInteger" ->
          single(call ->
              call.layouts()
                  .fromLast(
                      convolved(
                          call, zeroPoint(call, 2, 0), call.input(1), zeroPoint(call, 3, 1))));
      case "QLinearConv" -> single(QuantisedOps::linearConvolution);
      default -> null;
    };
  }

  private static Tensor zeroPoint(Call call, int input, int of) {
    return call.has(input) ? call.input(input) : Scalars.zero(call.input(of).dtype());
  }

  /**
   * Lines a scale or a zero point up with the input. There is one in all, or one for each slice or
   * each block along an axis.
   */
  private static Tensor spread(Call call, Tensor parameter) {
    if (parameter.shape().numElements() == 1) {
      return parameter.reshape();
    }
    int axis = call.axisOr(1);
    return call.flag("block_size")
        ? parameter.take(
            Iota.of(Size.of(call.x(), axis)).floorDivide(call.axis("block_size")), axis)
        : Shapes.along(parameter, axis, call.x().rank());
  }

  /** Rounds halves to even, and saturates. */
  private static Tensor rounded(Tensor steps, Tensor zero) {
    DType type = zero.dtype();
    if (!type.isInteger()) {
      throw new IllegalArgumentException("it cannot quantise to %s.".formatted(type));
    }
    Tensor wide = type.byteSize() > 2 ? steps.cast(FLOAT64) : Shapes.wide(steps);
    return wide.round()
        .add(zero.cast(wide.dtype()))
        .clip(type.iinfo().min().doubleValue(), type.iinfo().max().doubleValue())
        .cast(type);
  }

  private static Tensor quantised(Call call) {
    DType precision =
        call.type(
            "precision", call.input(1).dtype().isFloating() ? call.input(1).dtype() : FLOAT32);
    Tensor zero =
        call.has(2) ? spread(call, call.input(2)) : Scalars.zero(call.type("output_dtype", UINT8));
    return rounded(call.x().cast(precision).div(spread(call, call.input(1)).cast(precision)), zero);
  }

  private static Tensor dequantised(Call call) {
    Tensor scale = spread(call, call.input(1));
    Tensor steps = call.x().cast(FLOAT32).sub(spread(call, zeroPoint(call, 2, 0)).cast(FLOAT32));
    return steps.mul(scale).cast(call.type("output_dtype", scale.dtype()));
  }

  private static List<Tensor> dynamic(Tensor x) {
    Tensor least = x.min().minimum(0);
    Tensor range = x.max().maximum(0).sub(least);
    Tensor scale = where(range.eq(0), 1, range.div(255));
    Tensor zero = rounded(least.neg().div(scale), Scalars.zero(UINT8));
    return List.of(rounded(x.div(scale), zero), scale, zero);
  }

  /** A vector has an entry for each row of the left operand. */
  private static Tensor byRows(Tensor parameter) {
    return parameter.shape().numElements() == 1
        ? parameter.reshape()
        : parameter.rank() == 1 ? parameter.expandDims(1) : parameter;
  }

  /** Multiplies the bytes as they are, and takes off what their zero points add. */
  private static Tensor product(Tensor a, Tensor aZero, Tensor b, Tensor bZero) {
    if (a.rank() < 2 || b.rank() != 2) {
      return a.cast(INT32)
          .sub(byRows(aZero).cast(INT32))
          .matmul(b.cast(INT32).sub(bZero.cast(INT32)));
    }
    Tensor left = asType(a, UINT8);
    Tensor right = asType(b, INT8);
    Tensor leftZero = asType(byRows(aZero), UINT8).cast(INT32);
    Tensor rightZero = asType(bZero, INT8).cast(INT32);
    Tensor columnSums =
        right.sum(0).sub(rightZero.cast(INT64).mul(Size.of(b, 0).tensor())).cast(INT32);
    Tensor sums =
        new ByteProduct()
            .call(left, b.dtype() == INT8 ? b : Shapes.laidOut(right))
            .sub(leftZero.mul(columnSums));
    return rightZero instanceof Dense && rightZero.any().item() == 0
        ? sums
        : sums.sub(left.sum(keepDims(-1)).cast(INT32).mul(rightZero));
  }

  /** Shifts bytes by 128 into the other type's range, which changes no difference between them. */
  private static Tensor asType(Tensor bytes, DType type) {
    if (bytes.dtype() != INT8 && bytes.dtype() != UINT8) {
      throw new IllegalArgumentException(
          "it takes int8 or uint8, not %s.".formatted(bytes.dtype()));
    }
    return bytes.dtype() == type
        ? bytes
        : bytes.cast(INT32).add(type == UINT8 ? 128 : -128).cast(type);
  }

  private static Tensor linearProduct(Call call) {
    Tensor sums = product(call.x(), call.input(2), call.input(3), call.input(5));
    return requantised(call, sums, byRows(call.input(1)));
  }

  private static Tensor requantised(Call call, Tensor sums, Tensor scale) {
    Tensor factor = Shapes.wide(scale).mul(call.input(4)).div(call.input(6));
    return rounded(sums.cast(FLOAT32).mul(factor), call.input(7));
  }

  /**
   * The sums are exact: float32 holds those of up to 258 products of bytes, and float64 the others.
   */
  private static Tensor convolved(Call call, Tensor zero, Tensor weights, Tensor weightZero) {
    DType type = weights.shape().numElements() <= 258 * weights.size(0) ? FLOAT32 : FLOAT64;
    Tensor image = call.layouts().toLast(call.x()).cast(type).sub(Inputs.single(zero).cast(type));
    Tensor filter = weights.cast(type).sub(Shapes.along(weightZero, 0, weights.rank()).cast(type));
    return ConvolutionOps.convolved(call, image, filter).cast(INT32);
  }

  private static Tensor linearConvolution(Call call) {
    Tensor sums = convolved(call, call.input(2), call.input(3), call.input(5));
    return call.layouts()
        .fromLast(requantised(call, call.has(8) ? sums.add(call.input(8)) : sums, call.input(1)));
  }
}
