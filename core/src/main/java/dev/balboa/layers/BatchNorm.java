package dev.balboa.layers;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.zeros;

import dev.balboa.Fixed;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.nn.BatchNormResult;
import dev.balboa.nn.BatchStats;
import dev.balboa.nn.Norms;
import java.util.Map;

/**
 * Normalises each channel, which is the last axis, over all other axes. In training, each call
 * updates the running statistics. They are variables, so every copy that a transform or an
 * optimiser makes of the layer shares them.
 *
 * @param weight the scales
 * @param bias the shifts
 * @param runningMean the mean for inference
 * @param runningVar the variance for inference
 * @param momentum a batch's share in the running statistics
 * @param epsilon what is added to the variance
 * @param mode whose statistics are used
 */
public record BatchNorm(
    Tensor weight,
    Tensor bias,
    @Fixed Variable runningMean,
    @Fixed Variable runningVar,
    @Fixed double momentum,
    @Fixed double epsilon,
    @Fixed Mode mode)
    implements Layer, TorchLayout {
  /** Returns a layer with a momentum of 0.1 and an epsilon of 1e-5. */
  public static BatchNorm of(long channels) {
    return of(channels, 0.1, 1e-5);
  }

  /** Returns a layer in training, with scales of 1 and shifts of 0. */
  public static BatchNorm of(long channels, double momentum, double epsilon) {
    return new BatchNorm(
        ones(channels),
        zeros(channels),
        variable("runningMean", zeros(channels)),
        variable("runningVar", ones(channels)),
        momentum,
        epsilon,
        Mode.TRAINING);
  }

  @Override
  public Tensor apply(Tensor x) {
    BatchStats running = new BatchStats(runningMean.value(), runningVar.value());
    if (mode == Mode.INFERENCE) {
      return Norms.batchNorm(x, weight, bias, running, epsilon);
    }
    BatchNormResult result = Norms.batchNormTraining(x, weight, bias, running, momentum, epsilon);
    runningMean.assign(result.stats().mean());
    runningVar.assign(result.stats().variance());
    return result.output();
  }

  @Override
  public void fromTorch(Map<String, Tensor> entries) {
    entries.remove("num_batches_tracked");
  }
}
