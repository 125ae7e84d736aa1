package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.nn.Activations;
import dev.balboa.onnx.wire.OnnxTypes;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Arithmetic, comparisons, casts and activations. */
final class ElementWiseOps {
  private ElementWiseOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "Abs" -> unary(Tensor::abs);
      case "Acos" -> unary(Tensor::acos);
      case "Acosh" -> unary(Tensor::acosh);
      case "Asin" -> unary(Tensor::asin);
      case "Asinh" -> unary(Tensor::asinh);
      case "Atan" -> unary(Tensor::atan);
      case "Atanh" -> unary(Tensor::atanh);
      case "Ceil" -> unary(Tensor::ceil);
      case "Cos" -> unary(Tensor::cos);
      case "Cosh" -> unary(Tensor::cosh);
      case "Erf" -> unary(Tensor::erf);
      case "Exp" -> unary(Tensor::exp);
      case "Floor" -> unary(Tensor::floor);
      case "Log" -> unary(Tensor::log);
      case "Neg" -> unary(Tensor::neg);
      case "Reciprocal" -> unary(Tensor::reciprocal);
      case "Relu" -> unary(Tensor::relu);
      case "Round" -> unary(Tensor::round);
      case "Sigmoid" -> unary(Tensor::sigmoid);
      case "Sign" -> unary(Tensor::sign);
      case "Sin" -> unary(Tensor::sin);
      case "Sinh" -> unary(Tensor::sinh);
      case "Sqrt" -> unary(Tensor::sqrt);
      case "Tan" -> unary(Tensor::tan);
      case "Tanh" -> unary(Tensor::tanh);
      case "Sub" -> binary(Tensor::sub);
      case "Mul" -> binary(Tensor::mul);
      case "Equal" -> binary(Tensor::eq);
      case "Less" -> binary(Tensor::lt);
      case "LessOrEqual" -> binary(Tensor::le);
      case "Greater" -> binary(Tensor::gt);
      case "GreaterOrEqual" -> binary(Tensor::ge);
      case "And" -> binary(Tensor::logicalAnd);
      case "Or" -> binary(Tensor::logicalOr);
      case "Xor" -> binary(Tensor::logicalXor);
      case "BitwiseAnd" -> binary(Tensor::bitwiseAnd);
      case "BitwiseOr" -> binary(Tensor::bitwiseOr);
      case "BitwiseXor" -> binary(Tensor::bitwiseXor);
      case "Not" -> unary(Tensor::logicalNot);
      case "BitwiseNot" -> unary(Tensor::bitwiseInvert);
      case "IsNaN" -> unary(Tensor::isNan);
      case "IsInf" -> each(ElementWiseOps::isInf);
      case "Add", "Sum" -> each(call -> folded(call, Tensor::add));
      case "Mean" -> each(call -> folded(call, Tensor::add).div(call.operands().size()));
      case "Max" -> each(call -> folded(call, Tensor::maximum));
      case "Min" -> each(call -> folded(call, Tensor::minimum));
      case "Div" -> binary(ElementWiseOps::quotient);
      case "Mod" ->
          each(call ->
              call.flag("fmod") ? call.x().fmod(call.input(1)) : call.x().remainder(call.input(1)));
      case "Pow" -> binary(ElementWiseOps::power);
      case "BitShift" -> each(ElementWiseOps::shifted);
      case "Where" -> each(call -> where(call.x(), call.input(1), call.input(2)));
      case "Clip" -> each(ElementWiseOps::clipped);
      case "Cast" -> each(call -> call.x().cast(OnnxTypes.of(call.axis("to"))));
      case "CastLike" -> Operator.single(call -> call.x().cast(call.input(1).dtype()));
      case "BitCast" -> each(call -> call.x().bitCast(OnnxTypes.of(call.axis("to"))));
      default -> activation(op);
    };
  }

  private static @Nullable Operator activation(String op) {
    return switch (op) {
      case "Softplus" -> unary(Activations::softplus);
      case "Softsign" -> unary(Activations::softsign);
      case "Mish" -> unary(Activations::mish);
      case "HardSwish" -> unary(Activations::hardSwish);
      case "Gelu" -> each(ElementWiseOps::gelu);
      case "Swish" -> each(call -> call.x().mul(call.x().mul(call.real("alpha", 1)).sigmoid()));
      case "Elu" -> each(call -> Activations.elu(call.x(), call.real("alpha", 1)));
      case "Celu" ->
          each(call ->
              Activations.elu(call.x().div(call.real("alpha", 1))).mul(call.real("alpha", 1)));
      case "Selu" ->
          each(call ->
              Activations.elu(call.x(), call.real("alpha", 1.6732632f))
                  .mul(call.real("gamma", 1.050701f)));
      case "LeakyRelu" -> each(call -> Activations.leakyRelu(call.x(), call.real("alpha", 0.01f)));
      case "PRelu" -> binary((x, slope) -> where(x.lt(0), x.mul(slope), x));
      case "ThresholdedRelu" ->
          each(call -> where(call.x().gt(call.real("alpha", 1)), call.x(), 0));
      case "HardSigmoid" ->
          each(call ->
              call.x().mul(call.real("alpha", 0.2f)).add(call.real("beta", 0.5)).clip(0, 1));
      case "Shrink" -> each(ElementWiseOps::shrunk);
      default -> null;
    };
  }

  private static Operator.ElementWise each(Function<Call, Tensor> function) {
    return call -> List.of(function.apply(call));
  }

  private static Operator unary(UnaryOperator<Tensor> function) {
    return each(call -> function.apply(call.x()));
  }

  private static Operator binary(BinaryOperator<Tensor> function) {
    return each(call -> function.apply(call.x(), call.input(1)));
  }

  private static Tensor folded(Call call, BinaryOperator<Tensor> function) {
    return call.inputs().stream().skip(1).reduce(call.x(), function);
  }

  /** A quotient of integers is cut towards zero. */
  private static Tensor quotient(Tensor a, Tensor b) {
    return a.dtype().isInteger() ? a.sub(a.fmod(b)).floorDivide(b) : a.div(b);
  }

  /** The exponent may have any type, and the result has that of the base. */
  private static Tensor power(Tensor x, Tensor y) {
    if (x.dtype().isFloating() && y instanceof Dense && y.rank() == 0) {
      return y.item() == 2 ? x.square() : x.pow(y.item());
    }
    DType type =
        x.dtype() == y.dtype() || (x.dtype().isInteger() && y.dtype().isInteger())
            ? x.dtype()
            : FLOAT64;
    return x.cast(type).pow(y.cast(type)).cast(x.dtype());
  }

  private static Tensor isInf(Call call) {
    Tensor below =
        call.x()
            .eq(Double.NEGATIVE_INFINITY)
            .logicalAnd(tensor(call.integer("detect_negative", 1) != 0));
    return call.integer("detect_positive", 1) == 0
        ? below
        : below.logicalOr(call.x().eq(Double.POSITIVE_INFINITY));
  }

  private static Tensor shifted(Call call) {
    return switch (call.get("direction", String.class)) {
      case "LEFT" -> call.x().bitwiseLeftShift(call.input(1));
      case "RIGHT" -> call.x().bitwiseRightShift(call.input(1));
      default -> throw call.unsupported("direction");
    };
  }

  /** Where the bounds cross, the upper one wins. */
  private static Tensor clipped(Call call) {
    if (!call.isSince(11)) {
      return call.x()
          .maximum(call.real("min", -Float.MAX_VALUE))
          .minimum(call.real("max", Float.MAX_VALUE));
    }
    Tensor raised = call.has(1) ? call.x().maximum(Inputs.single(call.input(1))) : call.x();
    return call.has(2) ? raised.minimum(Inputs.single(call.input(2))) : raised;
  }

  private static Tensor gelu(Call call) {
    return switch (call.text("approximate", "none")) {
      case "none" -> Activations.gelu(call.x());
      case "tanh" -> Activations.geluTanh(call.x());
      default -> throw call.unsupported("approximate");
    };
  }

  private static Tensor shrunk(Call call) {
    Tensor x = call.x();
    double bias = call.real("bias", 0);
    double bound = call.real("lambd", 0.5);
    return where(x.lt(-bound), x.add(bias), where(x.gt(bound), x.sub(bias), 0)).cast(x.dtype());
  }
}
