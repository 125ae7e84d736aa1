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
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Types;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The functions of each element, casts, and the ops that only pass a tensor on. */
final class UnaryLoaders {
  private UnaryLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Abs" -> _ -> unary(Tensor::abs);
      case "Neg" -> _ -> unary(Tensor::neg);
      case "Sign" -> _ -> unary(Tensor::sign);
      case "Square" -> _ -> unary(Tensor::square);
      case "Sqrt" -> _ -> unary(Tensor::sqrt);
      case "Rsqrt" ->
          _ -> unary(x -> x.cast(Types.working(x.dtype())).sqrt().reciprocal().cast(x.dtype()));
      case "Inv", "Reciprocal" -> _ -> unary(x -> x.reciprocal().cast(x.dtype()));
      case "Exp" -> _ -> unary(Tensor::exp);
      case "Expm1" -> _ -> unary(Tensor::expm1);
      case "Log" -> _ -> unary(Tensor::log);
      case "Log1p" -> _ -> unary(Tensor::log1p);
      case "Sin" -> _ -> unary(Tensor::sin);
      case "Cos" -> _ -> unary(Tensor::cos);
      case "Tan" -> _ -> unary(Tensor::tan);
      case "Asin" -> _ -> unary(Tensor::asin);
      case "Acos" -> _ -> unary(Tensor::acos);
      case "Atan" -> _ -> unary(Tensor::atan);
      case "Sinh" -> _ -> unary(Tensor::sinh);
      case "Cosh" -> _ -> unary(Tensor::cosh);
      case "Tanh" -> _ -> unary(Tensor::tanh);
      case "Sigmoid" -> _ -> unary(Tensor::sigmoid);
      case "Asinh" -> _ -> unary(Tensor::asinh);
      case "Acosh" -> _ -> unary(Tensor::acosh);
      case "Atanh" -> _ -> unary(Tensor::atanh);
      case "Erf" -> _ -> unary(Tensor::erf);
      case "Erfc" -> _ -> unary(Tensor::erfc);
      case "Erfinv" -> _ -> unary(Tensor::erfinv);
      case "Lgamma" -> _ -> unary(Tensor::lgamma);
      case "Digamma" -> _ -> unary(UnaryLoaders::digamma);
      case "Floor" -> _ -> unary(Tensor::floor);
      case "Ceil" -> _ -> unary(Tensor::ceil);
      case "Rint", "Round" -> _ -> unary(Tensor::round);
      case "IsFinite" -> _ -> unary(Tensor::isFinite);
      case "IsInf" -> _ -> unary(Tensor::isInf);
      case "IsNan" -> _ -> unary(Tensor::isNan);
      case "LogicalNot" -> _ -> unary(Tensor::logicalNot);
      case "Invert" -> _ -> unary(Tensor::bitwiseInvert);
      case "PopulationCount" -> _ -> unary(UnaryLoaders::populationCount);
      case "Cast" -> node -> cast(node);
      case "Bitcast" -> node -> bitcast(node);
      case "DeepCopy", "GuaranteeConst" -> _ -> unary(x -> x);
      case "StopGradient" -> _ -> unary(Balboa::stopGradient);
      case "PreventGradient" -> node -> preventGradient(node);
      case "CheckNumerics", "CheckNumericsV2" -> node -> checkNumerics(node);
      default -> null;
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
        : unary(x -> (target.isComplex() || target == DType.BOOL ? x : x.real()).cast(target));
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
    return unary(x -> RuntimeCheck.that("CheckNumerics", x.isFinite(), complaint, x));
  }
}
