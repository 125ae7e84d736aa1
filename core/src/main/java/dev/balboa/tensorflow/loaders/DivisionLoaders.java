package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.where;
import static dev.balboa.tensorflow.nodes.Operation.binary;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Types;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Quotients and remainders. Unlike NumPy, TensorFlow refuses to divide an integer by zero. */
final class DivisionLoaders {
  private DivisionLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Div", "RealDiv" ->
          node -> division(node, Tensor::div, DivisionLoaders::truncatedQuotient);
      case "TruncateDiv" ->
          node -> division(node, (x, y) -> x.div(y).trunc(), DivisionLoaders::truncatedQuotient);
      case "FloorDiv" -> node -> division(node, (x, y) -> x.div(y).floor(), Tensor::floorDivide);
      case "Mod", "TruncateMod" -> node -> division(node, Tensor::fmod, Tensor::fmod);
      case "FloorMod" -> node -> division(node, DivisionLoaders::floorRemainder, Tensor::remainder);
      case "DivNoNan" -> _ -> binary((x, y) -> quotientOrZero(y.eq(0), x, y));
      case "Xdivy" -> _ -> binary((x, y) -> quotientOrZero(x.eq(0), x, y));
      default -> null;
    };
  }

  /** Divides as Java does: integers are rounded towards zero. */
  static Tensor truncatedQuotient(Tensor x, Tensor y) {
    return x.dtype().isFloating() ? x.div(y) : x.sub(x.fmod(y)).floorDivide(y);
  }

  private static Operation division(
      NodeView node, BinaryOperator<Tensor> ofFloats, BinaryOperator<Tensor> ofIntegers) {
    String op = node.op();
    return binary((x, y) -> {
      if (Types.isInexact(x.dtype())) {
        return ofFloats.apply(x, y);
      }
      boolean dividesNothing = x.shape().numElements() == 0;
      return ofIntegers.apply(
          x, dividesNothing ? y : RuntimeCheck.that(op, y, "an integer is divided by zero", y));
    });
  }

  /** A remainder of zero keeps the dividend's sign, where NumPy's takes the divisor's. */
  private static Tensor floorRemainder(Tensor x, Tensor y) {
    Tensor rest = x.fmod(y);
    return where(rest.ne(0).logicalAnd(rest.lt(0).logicalXor(y.lt(0))), rest.add(y), rest);
  }

  /** The divisor is replaced too, or the gradient would be NaN where the result is zero. */
  private static Tensor quotientOrZero(Tensor isZero, Tensor x, Tensor y) {
    Tensor divisor = where(isZero.logicalAnd(y.eq(0)), 1, y);
    return where(isZero, 0, x.div(divisor));
  }
}
