package dev.balboa.nn;

import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.PoolStep;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.ops.indexing.InRange;
import dev.balboa.internal.ops.indexing.Take;
import dev.balboa.internal.ops.matmul.Attention;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.norm.Channels;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Layers of neural networks. Channels come last: signals are {@code [batch, length, channels]},
 * images {@code [batch, height, width, channels]} and volumes {@code [batch, depth, height, width,
 * channels]}. Filters are {@code [spatial..., in, out]}, and are not flipped. Integers become
 * floats.
 *
 * {@snippet :
 * Tensor features = Nn.maxPool2d(Nn.conv2d(images, filter, Padding.SAME).relu(), 2);
 * }
 *
 * @see Norms
 * @see Activations
 */
public final class Nn {
  /** Takes the elements, uniform draws, the rate and the gain. */
  private static final Fused DROPOUT =
      new Fused("dropout", x -> where(x[1].lt(x[2]), 0, x[0].mul(x[3])));

  private Nn() {}

  /** Multiplies {@code [..., in]} by weights {@code [in, out]}, and adds a bias {@code [out]}. */
  public static Tensor linear(Tensor x, Tensor weights, Tensor bias) {
    DType type = Arguments.floatType("linear", x, weights, bias);
    if (x.rank() == 0
        || weights.rank() != 2
        || !Arguments.agree(x.shape().size(-1), weights.shape().size(0))) {
      throw new InvalidShapeException(
          "linear: the input %s and the weights %s must be [..., in] and [in, out]."
              .formatted(x.shape(), weights.shape()));
    }
    Channels.require("linear", weights, "bias", bias);
    DType working = Types.working(type);
    Tensor factors = Matmul.promoted(working, weights);
    return x.cast(working).matmul(factors).add(bias.cast(working)).cast(type);
  }

  /**
   * Looks up integer ids in a table {@code [count, width]}. The result has the ids' shape and then
   * the width, and the table's type.
   *
   * @throws IndexOutOfBoundsException if an id is negative, or not below the count
   */
  public static Tensor embedding(Tensor ids, Tensor table) {
    String op = "embedding";
    if (Dispatch.usable(op, table).rank() != 2) {
      throw new InvalidShapeException(
          "%s: the table must be [count, width], not %s.".formatted(op, Spec.of(table)));
    }
    return Take.apply(op, table, new InRange(op, "id").apply(ids, Size.of(table, 0)), 0);
  }

  /**
   * Sets each element to 0 with the chance {@code rate}, and divides the rest by {@code 1 - rate}.
   * For inference pass a rate of 0, which draws nothing.
   */
  public static Tensor dropout(Tensor x, double rate, Rng random) {
    Arguments.fraction("dropout", "rate", rate);
    if (rate == 0) {
      return x.cast(Arguments.floatType("dropout", x));
    }
    double gain = rate == 1 ? 0 : 1 / (1 - rate);
    return Arguments.widened(
        "dropout",
        x,
        y ->
            DROPOUT.apply(
                y,
                random.random(FLOAT32, y.shapeTensor()),
                Scalars.operand("dropout", FLOAT32, rate),
                Scalars.operand("dropout", y.dtype(), gain)));
  }

  /** Applies {@link #attention(Tensor, Tensor, Tensor, AttentionOptions)} without a mask. */
  public static Tensor attention(Tensor query, Tensor key, Tensor value) {
    return attention(query, key, value, AttentionOptions.defaults());
  }

  /**
   * Returns {@code softmax(scale * query key^T + mask) value}. A query that may see no key gives
   * zeros, and no gradient.
   *
   * {@snippet :
   * Nn.attention(q, k, v, AttentionOptions.defaults().causal())
   * }
   *
   * @param query {@code [batch..., heads, queries, depth]}, or just the last two
   * @param key {@code [batch..., heads, keys, depth]}. With fewer heads than the query, each serves
   *     a run of the query's; in a trace, both counts must then be known.
   * @param value {@code [batch..., heads, keys, width]}, with the key's heads
   */
  public static Tensor attention(Tensor query, Tensor key, Tensor value, AttentionOptions options) {
    DType type = Arguments.floatType("attention", query, key, value);
    DType working = Types.working(type);
    List<Tensor> operands = List.of(query.cast(working), key.cast(working), value.cast(working));
    return Attention.apply(operands, options.scale, options.causalOffset, options.mask).cast(type);
  }

  /** Slides a filter over signals, one cell at a time. */
  public static Tensor conv1d(Tensor signals, Tensor filter, Padding padding) {
    return conv1d(signals, filter, ConvOptions.of(padding));
  }

  /** Slides a filter over signals. */
  public static Tensor conv1d(Tensor signals, Tensor filter, ConvOptions options) {
    return options.convolve("conv1d", 1, signals, filter);
  }

  /** Slides a filter over images, one cell at a time. */
  public static Tensor conv2d(Tensor images, Tensor filter, Padding padding) {
    return conv2d(images, filter, ConvOptions.of(padding));
  }

  /** Slides a filter over images. */
  public static Tensor conv2d(Tensor images, Tensor filter, ConvOptions options) {
    return options.convolve("conv2d", 2, images, filter);
  }

  /** Slides a filter over volumes, one cell at a time. */
  public static Tensor conv3d(Tensor volumes, Tensor filter, Padding padding) {
    return conv3d(volumes, filter, ConvOptions.of(padding));
  }

  /** Slides a filter over volumes. */
  public static Tensor conv3d(Tensor volumes, Tensor filter, ConvOptions options) {
    return options.convolve("conv3d", 3, volumes, filter);
  }

  /**
   * Applies the transpose of {@code conv1d}; see {@link #convTranspose2d(Tensor, Tensor,
   * ConvOptions)}.
   */
  public static Tensor convTranspose1d(Tensor signals, Tensor filter, ConvOptions options) {
    return options.convolveTransposed("convTranspose1d", 1, signals, filter);
  }

  /** Applies the transpose of {@code conv1d} with a stride of 1. */
  public static Tensor convTranspose1d(Tensor signals, Tensor filter, Padding padding) {
    return convTranspose1d(signals, filter, ConvOptions.of(padding));
  }

  /**
   * Applies the transpose of {@code conv2d} with the same filter and options, which is its gradient
   * for the images. So the filter is {@code [height, width, out / groups, in]}.
   *
   * <p>Along each axis the output has {@code size * stride} cells under {@link Padding#SAME}, and
   * otherwise {@code (size - 1) * stride + (filter - 1) * dilation + 1} less the padding. {@link
   * ConvOptions#outputSizes} picks another.
   *
   * {@snippet :
   * Nn.convTranspose2d(images, filter, ConvOptions.of(Padding.SAME).strides(2))   // twice as large
   * }
   */
  public static Tensor convTranspose2d(Tensor images, Tensor filter, ConvOptions options) {
    return options.convolveTransposed("convTranspose2d", 2, images, filter);
  }

  /** Applies the transpose of {@code conv2d} with a stride of 1. */
  public static Tensor convTranspose2d(Tensor images, Tensor filter, Padding padding) {
    return convTranspose2d(images, filter, ConvOptions.of(padding));
  }

  /**
   * Applies the transpose of {@code conv3d}; see {@link #convTranspose2d(Tensor, Tensor,
   * ConvOptions)}.
   */
  public static Tensor convTranspose3d(Tensor volumes, Tensor filter, ConvOptions options) {
    return options.convolveTransposed("convTranspose3d", 3, volumes, filter);
  }

  /** Applies the transpose of {@code conv3d} with a stride of 1. */
  public static Tensor convTranspose3d(Tensor volumes, Tensor filter, Padding padding) {
    return convTranspose3d(volumes, filter, ConvOptions.of(padding));
  }

  /** Takes the maximum of windows that lie side by side. */
  public static Tensor maxPool1d(Tensor signals, int size) {
    return maxPool1d(signals, PoolOptions.of(size));
  }

  /** Takes the maximum of each window, or NaN. The gradient goes to the first largest cell. */
  public static Tensor maxPool1d(Tensor signals, PoolOptions options) {
    return options.op("maxPool1d", PoolStep.MAX, 1).apply(signals);
  }

  /** Takes the maximum of square windows that lie side by side. */
  public static Tensor maxPool2d(Tensor images, int size) {
    return maxPool2d(images, PoolOptions.of(size));
  }

  /** Takes the maximum of each window, or NaN. The gradient goes to the first largest cell. */
  public static Tensor maxPool2d(Tensor images, PoolOptions options) {
    return options.op("maxPool2d", PoolStep.MAX, 2).apply(images);
  }

  /** Takes the maximum of cubic windows that lie side by side. */
  public static Tensor maxPool3d(Tensor volumes, int size) {
    return maxPool3d(volumes, PoolOptions.of(size));
  }

  /** Takes the maximum of each window, or NaN. The gradient goes to the first largest cell. */
  public static Tensor maxPool3d(Tensor volumes, PoolOptions options) {
    return options.op("maxPool3d", PoolStep.MAX, 3).apply(volumes);
  }

  /** Takes the mean of windows that lie side by side. */
  public static Tensor avgPool1d(Tensor signals, int size) {
    return avgPool1d(signals, PoolOptions.of(size));
  }

  /** Takes the mean of each window's cells that lie within the input. */
  public static Tensor avgPool1d(Tensor signals, PoolOptions options) {
    return options.op("avgPool1d", PoolStep.AVERAGE, 1).apply(signals);
  }

  /** Takes the mean of square windows that lie side by side. */
  public static Tensor avgPool2d(Tensor images, int size) {
    return avgPool2d(images, PoolOptions.of(size));
  }

  /** Takes the mean of each window's cells that lie within the input. */
  public static Tensor avgPool2d(Tensor images, PoolOptions options) {
    return options.op("avgPool2d", PoolStep.AVERAGE, 2).apply(images);
  }

  /** Takes the mean of cubic windows that lie side by side. */
  public static Tensor avgPool3d(Tensor volumes, int size) {
    return avgPool3d(volumes, PoolOptions.of(size));
  }

  /** Takes the mean of each window's cells that lie within the input. */
  public static Tensor avgPool3d(Tensor volumes, PoolOptions options) {
    return options.op("avgPool3d", PoolStep.AVERAGE, 3).apply(volumes);
  }

  /**
   * Takes the maximum over all spatial axes, leaving {@code [batch, channels]}. Ties share the
   * gradient.
   */
  public static Tensor globalMaxPool(Tensor x) {
    String op = "globalMaxPool";
    int[] axes = spatialAxes(op, x);
    return Reduce.extreme(op, Reducer.MAX, x.cast(Types.floating(x.dtype())), axes, false);
  }

  /** Takes the mean over all spatial axes, leaving {@code [batch, channels]}. */
  public static Tensor globalAvgPool(Tensor x) {
    int[] axes = spatialAxes("globalAvgPool", x);
    return x.mean(axes);
  }

  private static int[] spatialAxes(String op, Tensor x) {
    if (Dispatch.usable(op, x).rank() < 3) {
      throw new InvalidShapeException(
          "%s: the input must be [batch, spatial..., channels], not %s.".formatted(op, Spec.of(x)));
    }
    return IntStream.range(1, x.rank() - 1).toArray();
  }
}
