package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.UINT8;
import static dev.balboa.tensorflow.nodes.Operation.unary;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Require;
import dev.balboa.internal.tensor.Types;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The functions of each element, casts, and the ops that only pass a tensor on. */
final class UnaryLoaders {
  private UnaryLoaders() {}

  static Operation load(NodeView node) {
    return switch (node.op()) {
      case "Abs" -> unary(Tensor::abs);
      case "Neg" -> unary(Tensor::neg);
      case "Sign" -> unary(Tensor::sign);
      case "Square" -> unary(Tensor::square);
      case "Sqrt" -> unary(Tensor::sqrt);
      case "Rsqrt" ->
          unary(x -> x.cast(Types.working(x.dtype())).sqrt().reciprocal().cast(x.dtype()));
      case "Inv", "Reciprocal" -> unary(x -> x.reciprocal().cast(x.dtype()));
      case "Exp" -> unary(Tensor::exp);
      case "Expm1" -> unary(Tensor::expm1);
      case "Log" -> unary(Tensor::log);
      case "Log1p" -> unary(Tensor::log1p);
      case "Sin" -> unary(Tensor::sin);
      case "Cos" -> unary(Tensor::cos);
      case "Tan" -> unary(Tensor::tan);
      case "Asin" -> unary(Tensor::asin);
      case "Acos" -> unary(Tensor::acos);
      case "Atan" -> unary(Tensor::atan);
      case "Sinh" -> unary(Tensor::sinh);
      case "Cosh" -> unary(Tensor::cosh);
      case "Tanh" -> unary(Tensor::tanh);
      case "Sigmoid" -> unary(Tensor::sigmoid);
      case "Asinh" -> unary(Tensor::asinh);
      case "Acosh" -> unary(Tensor::acosh);
      case "Atanh" -> unary(Tensor::atanh);
      case "Erf" -> unary(Tensor::erf);
      case "Erfc" -> unary(Tensor::erfc);
      case "Erfinv" -> unary(Tensor::erfinv);
      case "Lgamma" -> unary(Tensor::lgamma);
      case "Digamma" -> unary(UnaryLoaders::digamma);
      case "Floor" -> unary(Tensor::floor);
      case "Ceil" -> unary(Tensor::ceil);
      case "Rint", "Round" -> unary(Tensor::round);
      case "IsFinite" -> unary(Tensor::isFinite);
      case "IsInf" -> unary(Tensor::isInf);
      case "IsNan" -> unary(Tensor::isNan);
      case "LogicalNot" -> unary(Tensor::logicalNot);
      case "Invert" -> unary(Tensor::bitwiseInvert);
      case "PopulationCount" -> unary(UnaryLoaders::populationCount);
      case "Cast" -> cast(node);
      case "Bitcast" -> bitcast(node);
      case "DeepCopy", "GuaranteeConst" -> unary(x -> x);
      case "StopGradient" -> unary(Balboa::stopGradient);
      case "PreventGradient" -> preventGradient(node);
      case "CheckNumerics", "CheckNumericsV2" -> checkNumerics(node);
      default -> throw Registry.notInFamily(node);
    };
  }

  /** TensorFlow's is NaN at 0, where the limit is infinite. */
  static Tensor digamma(Tensor x) {
    return where(x.eq(0), Double.NaN, x.digamma());
  }

  private static Tensor populationCount(Tensor x) {
    Tensor ofByte = tensor(IntStream.range(0, 256).map(Integer::bitCount));
    Tensor counts = ofByte.take(x.bitCast(UINT8), 0);
    return (x.dtype().byteSize() == 1 ? counts : counts.sum(-1)).cast(UINT8);
  }

  private static Operation cast(NodeView node) {
    DType target = node.type("DstT");
    return node.bool("Truncate", false) && target.isFloating()
        ? unary(x -> withFractionOf(target, x).cast(target))
        : unary(x -> x.cast(target));
  }

  /** Clears the bits that a narrower float lacks, so that a cast has nothing to round. */
  private static Tensor withFractionOf(DType target, Tensor x) {
    if (!x.dtype().isFloating() || x.dtype().byteSize() <= target.byteSize()) {
      return x;
    }
    int spare = Math.getExponent(target.finfo().eps() / x.dtype().finfo().eps());
    Tensor bits = x.bitCast(x.dtype() == FLOAT64 ? INT64 : INT32);
    Tensor excess = x.sub(bits.bitwiseAnd(-1L << spare).bitCast(x.dtype()));
    return x.sub(Balboa.stopGradient(where(x.isFinite(), excess, 0)));
  }

  private static Operation bitcast(NodeView node) {
    DType target = node.type("type");
    return unary(x -> x.bitCast(target));
  }

  private static Operation preventGradient(NodeView node) {
    String refusal =
        "the node %s prevents a gradient. %s".formatted(node.name(), node.string("message", ""));
    Function<Tensor, Tensor> guarded =
        Balboa.customGradient(
            x -> x,
            (_, _, _) -> {
              throw new IllegalArgumentException(refusal.strip());
            });
    return unary(guarded::apply);
  }

  private static Operation checkNumerics(NodeView node) {
    String complaint = "found NaN or an infinity: " + node.string("message");
    return unary(x -> Require.that("CheckNumerics", x.isFinite(), complaint, x));
  }
}
