package dev.balboa.nn;

import static dev.balboa.Balboa.stopGradient;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.norm.BatchNorm;
import dev.balboa.internal.ops.norm.Channels;
import dev.balboa.internal.ops.norm.InferenceBatchNorm;
import dev.balboa.internal.ops.norm.LayerNorm;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Types;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Normalisation layers. Scales, offsets and statistics are vectors along the input's last axis.
 * Variances are taken around the mean, so a large mean does not cancel them away, and 16-bit floats
 * are normalised in float32.
 *
 * {@snippet :
 * Tensor y = Norms.layerNorm(x, ones(768), zeros(768));
 * }
 */
public final class Norms {
  private static final double EPSILON = 1e-5;
  private static final double MOMENTUM = 0.1;

  private Norms() {}

  /** Applies layer normalisation with an epsilon of 1e-5. */
  public static Tensor layerNorm(Tensor x, Tensor scale, Tensor offset) {
    return layerNorm(x, scale, offset, EPSILON);
  }

  /** Returns {@code (x - mean) / sqrt(variance + epsilon) * scale + offset} along the last axis. */
  public static Tensor layerNorm(Tensor x, Tensor scale, Tensor offset, double epsilon) {
    return normaliseRows(new LayerNorm(/* centred= */ true, epsilon), x, scale, offset);
  }

  /** Applies RMS normalisation with an epsilon of 1e-5. */
  public static Tensor rmsNorm(Tensor x, Tensor scale) {
    return rmsNorm(x, scale, EPSILON);
  }

  /** Returns {@code x / sqrt(mean(x * x) + epsilon) * scale} along the last axis. */
  public static Tensor rmsNorm(Tensor x, Tensor scale, double epsilon) {
    Tensor offset = Creation.zerosView(Dispatch.usable("rmsNorm", scale));
    return normaliseRows(new LayerNorm(/* centred= */ false, epsilon), x, scale, offset);
  }

  private static Tensor normaliseRows(LayerNorm op, Tensor x, Tensor scale, Tensor offset) {
    Arguments.notNegative(op.name(), "epsilon", op.epsilon());
    DType type = Arguments.floatType(op.name(), x, scale, offset);
    DType working = Types.working(type);
    return op.call(x.cast(working), scale.cast(working), offset.cast(working)).cast(type);
  }

  /** Applies batch normalisation for inference, with an epsilon of 1e-5. */
  public static Tensor batchNorm(Tensor x, Tensor scale, Tensor offset, BatchStats stats) {
    return batchNorm(x, scale, offset, stats, EPSILON);
  }

  /** Applies batch normalisation for inference: each channel is normalised by given statistics. */
  public static Tensor batchNorm(
      Tensor x, Tensor scale, Tensor offset, BatchStats stats, double epsilon) {
    checkBatch("batchNorm", x, scale, offset, stats, epsilon);
    DType type = Arguments.floatType("batchNorm", x, scale, offset);
    DType working = Types.working(type);
    Stream<Tensor> operands = Stream.of(x, scale, offset, stats.mean(), stats.variance());
    return new InferenceBatchNorm(epsilon)
        .call(operands.map(operand -> operand.cast(working)).toArray(Tensor[]::new))
        .cast(type);
  }

  /** Applies batch normalisation for training, with a momentum of 0.1 and an epsilon of 1e-5. */
  public static BatchNormResult batchNormTraining(
      Tensor x, Tensor scale, Tensor offset, BatchStats running) {
    return batchNormTraining(x, scale, offset, running, MOMENTUM, EPSILON);
  }

  /**
   * Applies batch normalisation for training: each channel is normalised by its mean and variance
   * over all other axes. As in PyTorch, the running variance takes in the unbiased estimate.
   *
   * {@snippet :
   * var step = gradWithAux(p -> {
   *   BatchNormResult norm = Norms.batchNormTraining(x, p.scale(), p.offset(), stats);
   *   return new WithAux<>(loss(norm.output()), norm.stats());
   * }, params);
   * }
   *
   * @param momentum this batch's share in the new running statistics, as in PyTorch. Keras's
   *     momentum is 1 minus this.
   * @throws InvalidShapeException if a channel has fewer than two values. Where only a graph's run
   *     shows that, the running statistics stay as they were.
   */
  public static BatchNormResult batchNormTraining(
      Tensor x, Tensor scale, Tensor offset, BatchStats running, double momentum, double epsilon) {
    String op = "batchNormTraining";
    checkBatch(op, x, scale, offset, running, epsilon);
    Arguments.fraction(op, "momentum", momentum);
    Size size = Sizes.product(Sizes.of(x).subList(0, x.rank() - 1));
    if (size.isKnown() && size.value() < 2) {
      throw new InvalidShapeException(
          "%s: %s has fewer than two values for each channel, so it has no variance."
              .formatted(op, x.shape()));
    }
    DType type = Arguments.floatType(op, x, scale, offset);
    Tensor values = x.cast(Types.working(type));
    boolean[] axes = Reduce.mark(op, values, Channels.otherAxes(x));
    Tensor count = size.tensor();
    // The mean is taken off in two parts, since its rounding can be as much as the deviations.
    Tensor mean = new Reduce(op, Reducer.MEAN, axes, false, DType.FLOAT64).call(values);
    Tensor centre = stopGradient(mean).cast(values.dtype());
    Tensor rest = mean.sub(centre);
    Tensor difference =
        Variance.meanSquare(values, centre, axes, count).flatten().sub(rest.square());
    Tensor variance = Balboa.where(difference.lt(0), 0, difference);
    // A variance can be out of a type's range while its root is not. Float64 has no wider type.
    Tensor deviation =
        type == DType.FLOAT64
            ? Variance.rootMeanSquare(values, mean, axes, count, epsilon).flatten()
            : variance.add(epsilon).sqrt();
    Tensor gain = scale.cast(DType.FLOAT64).div(deviation);
    Tensor shift = offset.cast(DType.FLOAT64).sub(rest.mul(gain));
    UnaryOperator<Tensor> narrow = wide -> Cast.forGuardDigits(values.dtype(), wide);
    Tensor output = new BatchNorm().call(values, centre, narrow.apply(gain), narrow.apply(shift));
    BatchStats batch = new BatchStats(centre, variance.cast(values.dtype()));
    return new BatchNormResult(
        output.cast(type), stopGradient(updated(running, stopGradient(batch), count, momentum)));
  }

  private static BatchStats updated(
      BatchStats running, BatchStats batch, Tensor count, double momentum) {
    BatchStats unbiased =
        new BatchStats(batch.mean(), batch.variance().add(batch.variance().div(count.sub(1))));
    return Trees.map(
        (old, fresh) -> {
          DType type = Types.floating(old.dtype());
          Tensor kept = old.cast(Types.working(type)).mul(1 - momentum);
          return Balboa.where(count.gt(1), kept.add(fresh.mul(momentum)), old).cast(type);
        },
        running,
        unbiased);
  }

  private static void checkBatch(
      String op, Tensor x, Tensor scale, Tensor offset, BatchStats stats, double epsilon) {
    Arguments.notNegative(op, "epsilon", epsilon);
    Channels.require(op, x, "scale", scale);
    Channels.require(op, x, "offset", offset);
    Channels.require(op, x, "mean", stats.mean());
    Channels.require(op, x, "variance", stats.variance());
  }
}
