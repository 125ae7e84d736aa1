package dev.balboa.internal.ops.elementwise;

import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.elementwise.ChainRule.times;
import static dev.balboa.internal.ops.elementwise.Typing.FLOATING;

import dev.balboa.Tensor;
import dev.balboa.kernels.formula.ErrorFunction;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import dev.balboa.kernels.formula.Logarithms;
import java.util.function.UnaryOperator;

/** The activation functions of networks: name, formula and slope. */
public final class ActivationOps {
  /** The factor of the whole argument of the tanh that approximates gelu. */
  public static final double GELU_TANH_FACTOR = Math.sqrt(2 / Math.PI);

  /** The factor of the cube in that argument. */
  public static final double GELU_TANH_CUBIC = 0.044715;

  private static final double SELU_ALPHA = 1.6732632423543772;
  private static final double SELU_SCALE = 1.0507009873554805;

  /** From this far out, every gate is exactly 0 or 1 in float64. */
  private static final double SATURATED = 1000;

  /** From here on, adding 1 changes no float64. */
  private static final double HUGE = 0x1p54;

  /** The element times the normal distribution function. 1 + erf would lose the negative tail. */
  public static final Unary GELU =
      sloped("gelu", ErrorFunction::gelu, x -> geluSlope(x.clip(-SATURATED, SATURATED)));

  /** Its approximation. (1 + tanh(u)) / 2 is sigmoid(2 u), which keeps the negative tail. */
  public static final Unary GELU_TANH =
      gated(
          "geluTanh",
          x ->
              Functions.sigmoid(
                  x.mul(x)
                      .mul(2 * GELU_TANH_FACTOR * GELU_TANH_CUBIC)
                      .add(2 * GELU_TANH_FACTOR)
                      .mul(x)),
          ActivationOps::geluTanhSlope);

  /** The element times its sigmoid. */
  public static final Unary SILU = gated("silu", Functions::sigmoid, ActivationOps::siluSlope);

  /** The element times the tanh of its softplus. */
  public static final Unary MISH =
      gated("mish", x -> Functions.tanh(softplus(x)), ActivationOps::mishSlope);

  /** The element times its hard sigmoid. */
  public static final Unary HARD_SWISH =
      gated(
          "hardSwish",
          ActivationOps::hardSigmoid,
          x -> where(x.le(-3), 0, where(x.ge(3), 1, x.div(3).add(0.5))));

  /** A ramp from 0 at -3 to 1 at 3. */
  public static final Unary HARD_SIGMOID =
      new Unary(
          "hardSigmoid",
          FLOATING,
          ActivationOps::hardSigmoid,
          (g, x, _) -> where(x.abs().lt(3), g.div(6), 0));

  /** The element, kept between 0 and 6. */
  public static final Unary RELU6 =
      new Unary(
          "relu6",
          Typing.NUMERIC,
          ActivationOps::relu6,
          (g, x, _) -> where(x.gt(0).logicalAnd(x.lt(6)), g, 0));

  /** The logarithm of 1 more than the exponential. */
  public static final Unary SOFTPLUS = sloped("softplus", ActivationOps::softplus, Tensor::sigmoid);

  /** The element over 1 more than its magnitude. */
  public static final Unary SOFTSIGN =
      sloped(
          "softsign",
          x -> x.atLeast(-HUGE).atMost(HUGE).div(x.abs().atMost(HUGE).add(1)),
          x -> x.abs().add(1).reciprocal().square());

  /** The multiple of an elu that keeps a mean of 0 and a variance of 1. */
  public static final Unary SELU =
      sloped(
          "selu",
          x -> elu(x, x.like(SELU_ALPHA)).mul(SELU_SCALE),
          x -> where(x.gt(0), SELU_SCALE, x.exp().mul(SELU_SCALE * SELU_ALPHA)));

  /** The exponential linear unit, whose constant alpha is the second operand. */
  public static final Binary ELU =
      new Binary(
          "elu",
          FLOATING,
          ActivationOps::elu,
          (g, x, alpha, _) -> times(g, where(x.gt(0), 1, x.exp().mul(alpha))),
          Binary.Gradient.NONE);

  /** The leaky relu, whose constant slope below 0 is the second operand. */
  public static final Binary LEAKY_RELU =
      new Binary(
          "leakyRelu",
          FLOATING,
          (x, slope) -> x.gt(0).select(x, x.mul(slope)),
          (g, x, slope, _) -> where(x.gt(0), g, g.mul(slope)),
          Binary.Gradient.NONE);

  private ActivationOps() {}

  private static Unary sloped(
      String name, UnaryOperator<Expr> formula, UnaryOperator<Tensor> slope) {
    return new Unary(name, FLOATING, formula, (g, x, _) -> times(g, slope.apply(x)));
  }

  /** Defines {@code x * gate(x)}, where far out neither it nor its slope is infinity times 0. */
  private static Unary gated(String name, UnaryOperator<Expr> gate, UnaryOperator<Tensor> slope) {
    return sloped(
        name,
        x -> x.atLeast(-SATURATED).mul(gate.apply(x)),
        x -> slope.apply(x.clip(-SATURATED, SATURATED)));
  }

  private static Expr relu6(Expr x) {
    return x.le(x.like(0)).select(x.like(0), x.atMost(6));
  }

  private static Expr hardSigmoid(Expr x) {
    return relu6(x.add(3)).div(x.like(6));
  }

  private static Expr softplus(Expr x) {
    return x.atLeast(0).add(Logarithms.log1p(Functions.exp(x.abs().neg())));
  }

  private static Expr elu(Expr x, Expr alpha) {
    return x.gt(0).select(x, Functions.expm1(x).mul(alpha));
  }

  private static Tensor geluSlope(Tensor x) {
    Tensor density = x.square().mul(-0.5).exp().mul(1 / Math.sqrt(2 * Math.PI));
    return x.mul(-Math.sqrt(0.5)).erfc().mul(0.5).add(x.mul(density));
  }

  private static Tensor geluTanhSlope(Tensor x) {
    Tensor cubic = x.square().mul(2 * GELU_TANH_FACTOR * GELU_TANH_CUBIC);
    Tensor gate = cubic.add(2 * GELU_TANH_FACTOR).mul(x).sigmoid();
    return sub(1, gate).mul(cubic.mul(3).add(2 * GELU_TANH_FACTOR)).mul(x).add(1).mul(gate);
  }

  private static Tensor siluSlope(Tensor x) {
    Tensor gate = x.sigmoid();
    return sub(1, gate).mul(x).add(1).mul(gate);
  }

  private static Tensor mishSlope(Tensor x) {
    Tensor gate = SOFTPLUS.apply(x).tanh();
    return sub(1, gate.square()).mul(x.sigmoid()).mul(x).add(gate);
  }
}
