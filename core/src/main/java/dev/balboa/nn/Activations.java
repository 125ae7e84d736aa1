package dev.balboa.nn;

import static dev.balboa.nn.Arguments.widened;

import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.ActivationOps;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.ops.elementwise.Unary;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import java.util.List;

/**
 * Activation functions, beside {@link Tensor}'s own {@code relu}, {@code sigmoid}, {@code tanh} and
 * {@code softmax}. Integers become floats. Values and gradients stay finite at any finite input,
 * and an infinite one gives the limit.
 *
 * {@snippet :
 * Tensor hidden = Activations.gelu(Nn.linear(x, w, b));
 * }
 */
public final class Activations {

  private static final Fused LOG_SIGMOID = new Fused("logSigmoid", x -> softplus(x[0].neg()).neg());
  private static final Fused GLU = new Fused("glu", x -> x[0].mul(x[1].sigmoid()));

  private Activations() {}

  /** Returns {@code x} times the standard normal distribution function at {@code x}. */
  public static Tensor gelu(Tensor x) {
    return of("gelu", ActivationOps.GELU, x);
  }

  /** Returns the approximation {@code x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3)))}. */
  public static Tensor geluTanh(Tensor x) {
    return of("geluTanh", ActivationOps.GELU_TANH, x);
  }

  /** Returns {@code x * sigmoid(x)}, also known as swish. */
  public static Tensor silu(Tensor x) {
    return of("silu", ActivationOps.SILU, x);
  }

  /** Returns {@code x * tanh(softplus(x))}. */
  public static Tensor mish(Tensor x) {
    return of("mish", ActivationOps.MISH, x);
  }

  /** Returns {@code x * hardSigmoid(x)}. */
  public static Tensor hardSwish(Tensor x) {
    return of("hardSwish", ActivationOps.HARD_SWISH, x);
  }

  /** Returns {@code x / 6 + 1 / 2}, kept between 0 and 1. */
  public static Tensor hardSigmoid(Tensor x) {
    return of("hardSigmoid", ActivationOps.HARD_SIGMOID, x);
  }

  /** Returns {@code x}, kept between 0 and 6. The gradient at either bound is 0. */
  public static Tensor relu6(Tensor x) {
    return of("relu6", ActivationOps.RELU6, x);
  }

  /** Applies {@link #leakyRelu(Tensor, double)} with a slope of 0.01. */
  public static Tensor leakyRelu(Tensor x) {
    return leakyRelu(x, 0.01);
  }

  /** Returns {@code x} where it is positive, and {@code slope * x} elsewhere. */
  public static Tensor leakyRelu(Tensor x, double slope) {
    Arguments.finite("leakyRelu", "slope", slope);
    return widened(
        "leakyRelu", x, y -> slope == 0 ? y.relu() : ActivationOps.LEAKY_RELU.apply(y, slope));
  }

  /** Applies {@link #elu(Tensor, double)} with an alpha of 1. */
  public static Tensor elu(Tensor x) {
    return elu(x, 1);
  }

  /** Returns {@code x} where it is positive, and {@code alpha * (exp(x) - 1)} elsewhere. */
  public static Tensor elu(Tensor x, double alpha) {
    Arguments.finite("elu", "alpha", alpha);
    return widened("elu", x, y -> ActivationOps.ELU.apply(y, alpha));
  }

  /** Returns the multiple of an {@link #elu} that keeps a mean of 0 and a variance of 1. */
  public static Tensor selu(Tensor x) {
    return of("selu", ActivationOps.SELU, x);
  }

  /** Returns {@code log(1 + exp(x))}. */
  public static Tensor softplus(Tensor x) {
    return of("softplus", ActivationOps.SOFTPLUS, x);
  }

  /** Returns {@code log(sigmoid(x))}. */
  public static Tensor logSigmoid(Tensor x) {
    return widened("logSigmoid", x, LOG_SIGMOID::apply);
  }

  /** Returns {@code x / (1 + |x|)}. */
  public static Tensor softsign(Tensor x) {
    return of("softsign", ActivationOps.SOFTSIGN, x);
  }

  /** Applies {@link #glu(Tensor, int)} along the last axis. */
  public static Tensor glu(Tensor x) {
    return glu(x, -1);
  }

  /** Returns the first half of an axis times the sigmoid of the second half. */
  public static Tensor glu(Tensor x, int axis) {
    int along = Axes.resolve("glu", Dispatch.usable("glu", x), axis);
    if (x.shape().size(along) % 2 == 1) {
      throw new InvalidShapeException(
          "glu: axis %s of %s must have an even size.".formatted(axis, Spec.of(x)));
    }
    return widened(
        "glu",
        x,
        y -> {
          List<Tensor> halves = y.split(2, along);
          return GLU.apply(halves.getFirst(), halves.getLast());
        });
  }

  /** The op's own loop widens 16-bit floats, but its gradient must be taken in float32 too. */
  private static Tensor of(String name, Unary op, Tensor x) {
    return Dispatch.areDense(x)
        ? op.apply(x.cast(Arguments.floatType(name, x)))
        : widened(name, x, op::apply);
  }
}
