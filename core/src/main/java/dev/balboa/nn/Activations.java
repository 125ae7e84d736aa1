package dev.balboa.nn;

import static dev.balboa.Balboa.where;
import static dev.balboa.nn.Arguments.widened;

import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.List;
import java.util.function.UnaryOperator;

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
  private static final double SELU_ALPHA = 1.6732632423543772;
  private static final double SELU_SCALE = 1.0507009873554805;

  /** From this far out, every gate is exactly 0 or 1 in float64. */
  private static final double SATURATED = 1000;

  /** From here on, adding 1 changes no float64. */
  private static final double HUGE = 0x1p54;

  private Activations() {}

  /** Returns {@code x} times the standard normal distribution function at {@code x}. */
  public static Tensor gelu(Tensor x) {
    // 1 + erf would lose the digits of the negative tail.
    return gated("gelu", x, y -> y.mul(-Math.sqrt(0.5)).erfc().mul(0.5));
  }

  /** Returns the approximation {@code x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3)))}. */
  public static Tensor geluTanh(Tensor x) {
    // (1 + tanh(u)) / 2 is sigmoid(2 u), which keeps the digits of the negative tail.
    double factor = 2 * Math.sqrt(2 / Math.PI);
    return gated("geluTanh", x, y -> y.mul(y).mul(factor * 0.044715).add(factor).mul(y).sigmoid());
  }

  /** Returns {@code x * sigmoid(x)}, also known as swish. */
  public static Tensor silu(Tensor x) {
    return gated("silu", x, Tensor::sigmoid);
  }

  /** Returns {@code x * tanh(softplus(x))}. */
  public static Tensor mish(Tensor x) {
    return gated("mish", x, y -> softplus(y).tanh());
  }

  /** Returns {@code x * hardSigmoid(x)}. */
  public static Tensor hardSwish(Tensor x) {
    return gated("hardSwish", x, Activations::hardSigmoid);
  }

  /** Returns {@code x / 6 + 1 / 2}, kept between 0 and 1. */
  public static Tensor hardSigmoid(Tensor x) {
    return widened("hardSigmoid", x, y -> relu6(y.add(3)).div(6));
  }

  /** Returns {@code x}, kept between 0 and 6. The gradient at either bound is 0. */
  public static Tensor relu6(Tensor x) {
    return widened("relu6", x, y -> where(y.ge(6), 6, y.relu()));
  }

  /** Applies {@link #leakyRelu(Tensor, double)} with a slope of 0.01. */
  public static Tensor leakyRelu(Tensor x) {
    return leakyRelu(x, 0.01);
  }

  /** Returns {@code x} where it is positive, and {@code slope * x} elsewhere. */
  public static Tensor leakyRelu(Tensor x, double slope) {
    Arguments.finite("leakyRelu", "slope", slope);
    return widened("leakyRelu", x, y -> slope == 0 ? y.relu() : where(y.gt(0), y, y.mul(slope)));
  }

  /** Applies {@link #elu(Tensor, double)} with an alpha of 1. */
  public static Tensor elu(Tensor x) {
    return elu(x, 1);
  }

  /** Returns {@code x} where it is positive, and {@code alpha * (exp(x) - 1)} elsewhere. */
  public static Tensor elu(Tensor x, double alpha) {
    Arguments.finite("elu", "alpha", alpha);
    return widened("elu", x, y -> where(y.gt(0), y, y.expm1().mul(alpha)));
  }

  /** Returns the multiple of an {@link #elu} that keeps a mean of 0 and a variance of 1. */
  public static Tensor selu(Tensor x) {
    return widened("selu", x, y -> elu(y, SELU_ALPHA).mul(SELU_SCALE));
  }

  /** Returns {@code log(1 + exp(x))}. */
  public static Tensor softplus(Tensor x) {
    return widened(
        "softplus",
        x,
        y -> {
          // With relu and abs, the gradient at 0 would be 0 instead of 1/2.
          Tensor positive = y.gt(0);
          return where(positive, y, 0).add(where(positive, y.neg(), y).exp().log1p());
        });
  }

  /** Returns {@code log(sigmoid(x))}. */
  public static Tensor logSigmoid(Tensor x) {
    return widened("logSigmoid", x, y -> softplus(y.neg()).neg());
  }

  /** Returns {@code x / (1 + |x|)}. */
  public static Tensor softsign(Tensor x) {
    return widened(
        "softsign",
        x,
        y -> {
          Tensor bounded = y.clip(-HUGE, HUGE);
          return bounded.div(bounded.abs().add(1));
        });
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
    // Through a reshape, which fails if a graph's run brings an odd size.
    List<Size> sizes = Sizes.of(x);
    sizes.set(along, Size.of(sizes.get(along).tensor().floorDivide(2)));
    sizes.add(along, Size.of(2));
    return widened(
        "glu",
        x,
        y -> {
          Tensor halves = Permute.move("glu", Reshape.to(y, sizes), along, 0);
          return halves.get(Index.at(0)).mul(halves.get(Index.at(1)).sigmoid());
        });
  }

  /** Returns {@code x * gate(x)}, where far out neither it nor its gradient is infinity times 0. */
  private static Tensor gated(String op, Tensor x, UnaryOperator<Tensor> gate) {
    return widened(
        op,
        x,
        y -> {
          Tensor near = y.clip(-SATURATED, SATURATED);
          return where(y.ge(SATURATED), y, near.mul(gate.apply(near)));
        });
  }
}
