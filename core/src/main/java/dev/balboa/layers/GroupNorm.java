package dev.balboa.layers;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.zeros;

import dev.balboa.DType;
import dev.balboa.Fixed;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Types;
import java.util.stream.IntStream;

/**
 * Normalises each example of {@code [batch, spatial..., channels]} over its cells and a run of its
 * channels.
 *
 * @param weight a scale for each channel
 * @param bias a shift for each
 * @param groups how many runs there are
 * @param epsilon what is added to the variance
 */
public record GroupNorm(Tensor weight, Tensor bias, @Fixed int groups, @Fixed double epsilon)
    implements Layer {
  /** Returns a layer with scales of 1, shifts of 0 and an epsilon of 1e-5. */
  public static GroupNorm of(int groups, long channels) {
    if (groups < 1 || channels % groups != 0) {
      throw new IllegalArgumentException(
          "GroupNorm: %s channels do not divide into %s groups.".formatted(channels, groups));
    }
    return new GroupNorm(ones(channels), zeros(channels), groups, 1e-5);
  }

  @Override
  public Tensor apply(Tensor x) {
    DType type = x.dtype().promote(weight.dtype());
    Tensor runs = x.cast(Types.working(type)).unflatten(-1, groups, weight.size(0) / groups);
    int[] axes = IntStream.range(1, runs.rank()).filter(axis -> axis != runs.rank() - 2).toArray();
    Tensor centred = runs.sub(runs.mean(keepDims(axes)));
    return centred
        .div(centred.square().mean(keepDims(axes)).add(epsilon).sqrt())
        .flatten(-2, -1)
        .mul(weight)
        .add(bias)
        .cast(type);
  }
}
