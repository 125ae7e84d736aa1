package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.BOOL;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.nodes.Operation.binary;

import dev.balboa.Balboa;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.elementwise.MathOps;
import dev.balboa.internal.ops.elementwise.SpecialOps;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The element-wise ops of several tensors, but for division. */
final class BinaryLoaders {
  private BinaryLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Add", "AddV2" -> _ -> binary(Tensor::add);
      case "AddN", "AccumulateNV2" -> _ -> Operation.single(BinaryLoaders::addAll);
      case "Sub" -> _ -> binary(Tensor::sub);
      case "Mul" -> _ -> binary(Tensor::mul);
      case "MulNoNan" -> _ -> binary((x, y) -> where(y.eq(0), 0, x.mul(y)));
      case "Pow" -> _ -> binary(BinaryLoaders::power);
      case "Maximum" -> _ -> binary(Tensor::maximum);
      case "Minimum" -> _ -> binary(Tensor::minimum);
      case "ClipByValue" ->
          node -> taking(node, 3, in -> in.get(0).minimum(in.get(2)).maximum(in.get(1)));
      case "SquaredDifference" ->
          _ ->
              binary((x, y) ->
                  x.dtype().isComplex() ? x.sub(y).mul(x.sub(y).conj()) : x.sub(y).square());
      case "Atan2" -> _ -> binary(Tensor::atan2);
      case "NextAfter" -> _ -> binary(Tensor::nextAfter);
      case "Xlogy" -> _ -> binary((x, y) -> where(x.eq(0), 0, x.mul(where(x.eq(0), 1, y).log())));
      case "Xlog1py" ->
          _ -> binary((x, y) -> where(x.eq(0), 0, x.mul(where(x.eq(0), 0, y).log1p())));
      case "Igamma" -> _ -> binary(Balboa::gammaInc);
      case "IgammaGradA" -> _ -> binary(SpecialOps::gammaIncByShape);
      case "Igammac" -> _ -> binary(Balboa::gammaIncC);
      case "Betainc" ->
          node -> taking(node, 3, in -> Balboa.betaInc(in.get(0), in.get(1), in.get(2)));
      case "Zeta" -> _ -> binary(Balboa::zeta);
      case "Polygamma" -> _ -> binary(BinaryLoaders::polygamma);
      case "Equal" -> node -> equality(node, true);
      case "NotEqual" -> node -> equality(node, false);
      case "ApproximateEqual" -> node -> approximateEqual(node);
      case "Less" -> _ -> binary(Tensor::lt);
      case "LessEqual" -> _ -> binary(Tensor::le);
      case "Greater" -> _ -> binary(Tensor::gt);
      case "GreaterEqual" -> _ -> binary(Tensor::ge);
      case "LogicalAnd" -> _ -> binary(Tensor::logicalAnd);
      case "LogicalOr" -> _ -> binary(Tensor::logicalOr);
      case "Select" -> node -> taking(node, 3, in -> select(in.get(0), in.get(1), in.get(2)));
      case "SelectV2" -> node -> taking(node, 3, in -> where(in.get(0), in.get(1), in.get(2)));
      case "BitwiseAnd" -> _ -> binary(Tensor::bitwiseAnd);
      case "BitwiseOr" -> _ -> binary(Tensor::bitwiseOr);
      case "BitwiseXor" -> _ -> binary(Tensor::bitwiseXor);
      case "LeftShift" -> _ -> binary((x, count) -> x.bitwiseLeftShift(clamped(count)));
      case "RightShift" -> _ -> binary((x, count) -> x.bitwiseRightShift(clamped(count)));
      case "InvGrad", "ReciprocalGrad" -> _ -> steep((y, dy) -> dy.neg().mul(y).mul(y));
      case "SqrtGrad" -> _ -> steep((y, dy) -> dy.mul(0.5).div(y));
      case "RsqrtGrad" -> _ -> steep((y, dy) -> dy.mul(y).mul(-0.5).mul(y.square()));
      case "SigmoidGrad" -> _ -> binary((y, dy) -> dy.mul(y).mul(Balboa.sub(1, y)));
      case "TanhGrad" -> _ -> binary((y, dy) -> dy.mul(Balboa.sub(1, y.square())));
      default -> null;
    };
  }

  /** Where no gradient arrives, none leaves, even if the slope is infinite. */
  private static Operation steep(BinaryOperator<Tensor> gradient) {
    return binary((y, dy) -> {
      Tensor product = gradient.apply(y, dy);
      return where(dy.eq(0).logicalAnd(product.isNan()), 0, product);
    });
  }

  private static Tensor addAll(List<Tensor> terms) {
    Tensor sum = terms.getFirst();
    for (Tensor term : terms.subList(1, terms.size())) {
      sum = sum.add(EnsureShape.to("AddN", "each term", term, Spec.of(sum)));
    }
    return sum;
  }

  /** Squares and cubes are common, as in GELU, and far quicker as products. */
  private static Tensor power(Tensor x, Tensor y) {
    double exponent = y instanceof Dense && y.rank() == 0 ? y.item() : Double.NaN;
    return exponent == 2 ? x.square() : exponent == 3 ? x.square().mul(x) : x.pow(y);
  }

  /** TensorFlow's is NaN for an order that is no count, and at a pole that has two signs. */
  private static Tensor polygamma(Tensor order, Tensor x) {
    Tensor n = Balboa.stopGradient(order);
    Tensor isCount = n.ge(0).logicalAnd(n.eq(n.floor()));
    Tensor isPole = x.le(0).logicalAnd(x.eq(x.floor()));
    Tensor derivative = MathOps.POLYGAMMA.apply(where(isCount, n.maximum(1), 1), x);
    return where(
        isCount.logicalNot().logicalOr(isPole.logicalAnd(n.fmod(2).eq(0))),
        Double.NaN,
        where(n.eq(0), x.digamma(), derivative));
  }

  private static Operation equality(NodeView node, boolean equal) {
    boolean isStrict = node.bool("incompatible_shape_error", true);
    return binary((x, y) -> {
      if (!isStrict && !canBroadcast(x.shape(), y.shape())) {
        return tensor(!equal);
      }
      return equal ? x.eq(y) : x.ne(y);
    });
  }

  /** Sizes that are not known yet count as fitting, and are an error later if they do not. */
  private static boolean canBroadcast(Shape a, Shape b) {
    return IntStream.rangeClosed(1, Math.min(a.rank(), b.rank()))
        .allMatch(back ->
            a.size(-back) == b.size(-back)
                || Math.abs(a.size(-back)) == 1
                || Math.abs(b.size(-back)) == 1);
  }

  private static Operation approximateEqual(NodeView node) {
    double tolerance = node.real("tolerance", 1e-5f);
    return binary((x, y) -> x.sub(y).abs().le(tolerance));
  }

  /** A vector as the condition picks whole rows, where broadcasting would pick columns. */
  private static Tensor select(Tensor condition, Tensor x, Tensor y) {
    Tensor other = EnsureShape.to("Select", "the last operand", y, Spec.of(x));
    Shape covered = condition.rank() <= 1 ? x.shape().slice(0, condition.rank()) : x.shape();
    Tensor mask = EnsureShape.to("Select", "the condition", condition, new Spec(BOOL, covered));
    return where(mask.rank() == 1 ? FlatAxes.leading(mask, x.rank()) : mask, x, other);
  }

  private static Tensor clamped(Tensor count) {
    return count.clip(0, (long) Byte.SIZE * count.dtype().byteSize() - 1);
  }
}
