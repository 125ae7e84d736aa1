package dev.balboa.internal.ops.elementwise;

import static dev.balboa.Balboa.customGradient;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * The element-wise functions of one complex operand. Branch cuts and the signs of zeros are those
 * of C99 and the array API standard. The inverse functions use Kahan's formulas.
 */
final class ComplexFunctions {
  /** From here on, 1 is lost beside a square, which in float32 would soon overflow. */
  private static final double HUGE = 1e18;

  /** From here on, tanh is 1 in float64. */
  private static final double FLAT = 20;

  /** A product that is 0 wherever a factor is, as {@code exp(inf) sin(0)} must be. */
  private static final Fused TIMES =
      new Fused(
          "mul",
          x -> {
            Tensor zero = like(x[0], 0).copySign(x[0]).mul(like(x[0], 1).copySign(x[1]));
            return where(x[0].eq(0).logicalOr(x[1].eq(0)), zero, x[0].mul(x[1]));
          });

  private ComplexFunctions() {}

  static Tensor apply(String op, Tensor z) {
    return switch (op) {
      case "neg" -> ComplexTensor.map(z, Tensor::neg);
      case "round" -> ComplexTensor.map(z, Tensor::round);
      case "abs" -> z.real().hypot(z.imag());
      case "sign" -> z.div(where(z.eq(0), 1, z.abs()));
      case "square" -> z.mul(z);
      case "reciprocal" -> Balboa.div(1, z);
      case "isNan" -> z.real().isNan().logicalOr(z.imag().isNan());
      case "isInf" -> z.real().isInf().logicalOr(z.imag().isInf());
      case "isFinite" -> z.real().isFinite().logicalAnd(z.imag().isFinite());
      case "sigmoid" -> z.mul(0.5).tanh().add(1).mul(0.5);
      case "log2" -> z.log().div(Math.log(2));
      case "log10" -> z.log().div(Math.log(10));
      case "sin" -> turned(z, Tensor::sinh);
      case "cos" -> timesI(z).cosh();
      case "tan" -> turned(z, Tensor::tanh);
      case "asin" -> turned(z, Tensor::asinh);
      case "atan" -> turned(z, Tensor::atanh);
      case "sqrt" -> holomorphic(z, ComplexFunctions::sqrt, (_, w) -> w.mul(2).reciprocal());
      case "exp" -> holomorphic(z, ComplexFunctions::exp, (_, w) -> w);
      case "expm1" -> holomorphic(z, ComplexFunctions::expm1, (x, _) -> x.exp());
      case "log" -> holomorphic(z, ComplexFunctions::log, (x, _) -> x.reciprocal());
      case "log1p" -> holomorphic(z, ComplexFunctions::log1p, (x, _) -> x.add(1).reciprocal());
      case "sinh" -> holomorphic(z, ComplexFunctions::sinh, (x, _) -> x.cosh());
      case "cosh" -> holomorphic(z, ComplexFunctions::cosh, (x, _) -> x.sinh());
      case "tanh" -> holomorphic(z, ComplexFunctions::tanh, (_, w) -> Balboa.sub(1, w.square()));
      case "asinh" -> holomorphic(z, ComplexFunctions::asinh, (_, w) -> w.cosh().reciprocal());
      case "acos" -> holomorphic(z, ComplexFunctions::acos, (_, w) -> w.sin().reciprocal().neg());
      case "acosh" -> holomorphic(z, ComplexFunctions::acosh, (_, w) -> w.sinh().reciprocal());
      case "atanh" ->
          holomorphic(
              z, ComplexFunctions::atanh, (x, _) -> Balboa.sub(1, x).mul(x.add(1)).reciprocal());
      default -> throw ComplexTensor.refusal(op, z);
    };
  }

  /**
   * Gives a function the gradient of its complex derivative. That of its formula would be wrong
   * wherever the formula changes between cases.
   */
  private static Tensor holomorphic(
      Tensor z, BinaryOperator<Tensor> ofParts, BinaryOperator<Tensor> slope) {
    UnaryOperator<Tensor> value = x -> scope(() -> ofParts.apply(x.real(), x.imag()));
    if (Dispatch.areDense(z.real(), z.imag())) {
      return value.apply(z);
    }
    return customGradient(
            value,
            (Tensor x, Tensor w, Tensor g) ->
                ComplexTensor.bilinear(g, slope.apply(x, w).conj(), ChainRule::times))
        .apply(z);
  }

  private static Tensor timesI(Tensor z) {
    return new ComplexTensor(z.imag().neg(), z.real());
  }

  /** Returns {@code -i f(iz)}, which turns a hyperbolic function into the circular one. */
  private static Tensor turned(Tensor z, UnaryOperator<Tensor> function) {
    Tensor w = function.apply(timesI(z));
    return new ComplexTensor(w.imag(), w.real().neg());
  }

  private static Tensor like(Tensor x, double value) {
    return Scalars.of("complex", x.dtype(), value);
  }

  private static Tensor sqrt(Tensor x, Tensor y) {
    Tensor larger =
        where(y.isInf(), y.abs(), x.abs().mul(0.5).add(x.mul(0.5).hypot(y.mul(0.5))).sqrt());
    Tensor smaller = where(y.isInf().logicalOr(y.eq(0)), y.abs(), y.abs().div(larger.mul(2)));
    Tensor isLeft = x.lt(0);
    return new ComplexTensor(
        where(isLeft, smaller, larger), where(isLeft, larger, smaller).copySign(y));
  }

  private static Tensor exp(Tensor x, Tensor y) {
    Tensor length = x.exp();
    return new ComplexTensor(TIMES.apply(length, y.cos()), TIMES.apply(length, y.sin()));
  }

  private static Tensor expm1(Tensor x, Tensor y) {
    Tensor real = x.expm1().mul(y.cos()).sub(y.mul(0.5).sin().square().mul(2));
    return new ComplexTensor(real, TIMES.apply(x.exp(), y.sin()));
  }

  private static Tensor log(Tensor x, Tensor y) {
    Tensor length = x.hypot(y);
    Tensor larger = x.abs().maximum(y.abs());
    Tensor nearOne =
        larger.sub(1).mul(larger.add(1)).add(x.abs().minimum(y.abs()).square()).log1p().mul(0.5);
    return new ComplexTensor(
        where(length.gt(0.7).logicalAnd(length.lt(1.7)), nearOne, length.log()), y.atan2(x));
  }

  private static Tensor log1p(Tensor x, Tensor y) {
    Tensor nearZero = x.mul(x.add(2)).add(y.square()).log1p().mul(0.5);
    return new ComplexTensor(
        where(x.hypot(y).lt(0.5), nearZero, x.add(1).hypot(y).log()), y.atan2(x.add(1)));
  }

  private static Tensor sinh(Tensor x, Tensor y) {
    return new ComplexTensor(TIMES.apply(x.sinh(), y.cos()), TIMES.apply(x.cosh(), y.sin()));
  }

  private static Tensor cosh(Tensor x, Tensor y) {
    return new ComplexTensor(TIMES.apply(x.cosh(), y.cos()), TIMES.apply(x.sinh(), y.sin()));
  }

  private static Tensor tanh(Tensor x, Tensor y) {
    Tensor sinh = x.sinh();
    Tensor cos = y.cos();
    Tensor divisor = sinh.square().add(cos.square());
    Tensor isFlat = x.abs().gt(FLAT);
    Tensor product = y.sin().mul(cos);
    Tensor fading = TIMES.apply(x.abs().mul(-2).exp().mul(4), product);
    return new ComplexTensor(
        where(isFlat, x.sign(), sinh.mul(x.cosh()).div(divisor)),
        where(isFlat, fading, where(y.eq(0), y, product.div(divisor))));
  }

  private static Tensor asinh(Tensor x, Tensor y) {
    Tensor p = sqrt(y.add(1), x.neg());
    Tensor q = sqrt(Balboa.sub(1, y), x);
    return unlessHuge(
        x,
        y,
        new ComplexTensor(
            cross(p, q).asinh(), y.atan2(p.real().mul(q.real()).sub(p.imag().mul(q.imag())))),
        new ComplexTensor(logOfTwice(x, y).copySign(x), y.atan2(x.abs())));
  }

  private static Tensor acos(Tensor x, Tensor y) {
    Tensor p = sqrt(Balboa.sub(1, x), y.neg());
    Tensor q = sqrt(x.add(1), y);
    return unlessHuge(
        x,
        y,
        new ComplexTensor(p.real().atan2(q.real()).mul(2), cross(q, p).asinh()),
        new ComplexTensor(y.abs().atan2(x), logOfTwice(x, y).copySign(y).neg()));
  }

  private static Tensor acosh(Tensor x, Tensor y) {
    Tensor w = acos(x, y);
    return new ComplexTensor(w.imag().abs(), w.real().copySign(y));
  }

  private static Tensor atanh(Tensor x, Tensor y) {
    Tensor gap = Balboa.sub(1, x.abs());
    Tensor distance = gap.hypot(y);
    Tensor ratio = x.abs().mul(4).div(distance).div(distance);
    Tensor real = where(ratio.isInf(), distance.mul(0.5).log().mul(-0.5), ratio.log1p().mul(0.25));
    Tensor imag = y.mul(2).atan2(gap.mul(x.abs().add(1)).sub(y.square())).mul(0.5);
    Tensor length = x.hypot(y);
    Tensor fading = where(length.isInf(), 0, x.div(length).div(length));
    return unlessHuge(
        x,
        y,
        new ComplexTensor(real.copySign(x), imag),
        new ComplexTensor(fading.copySign(x), like(y, Math.PI / 2).copySign(y)));
  }

  private static Tensor cross(Tensor p, Tensor q) {
    return p.real().mul(q.imag()).sub(q.real().mul(p.imag()));
  }

  private static Tensor logOfTwice(Tensor x, Tensor y) {
    return x.mul(0.5).hypot(y.mul(0.5)).log().add(Math.log(4));
  }

  private static Tensor unlessHuge(Tensor x, Tensor y, Tensor usual, Tensor huge) {
    return where(x.hypot(y).gt(HUGE), huge, usual);
  }
}
