package dev.balboa.layers;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.zeros;

import dev.balboa.DType;
import dev.balboa.Fixed;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Fused;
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
  private static final Fused RESCALE =
      new Fused("groupNorm", x -> x[0].sub(x[1]).mul(x[2]).add(x[3]));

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
    // Each channel's own moments come first, since vectors run across the channels.
    Tensor cells = x.cast(Types.working(type)).expandDims(1);
    int[] spatial = IntStream.range(1, cells.rank() - 1).toArray();
    Tensor means = cells.mean(keepDims(spatial));
    Tensor centre = meanOfRuns(means);
    Tensor variance = meanOfRuns(cells.var(keepDims(spatial)).add(means.sub(centre).square()));
    Tensor gain = weight.div(variance.add(epsilon).sqrt());
    return RESCALE.apply(cells, centre, gain, bias).squeeze(1).cast(type);
  }

  /** Gives each channel the mean of its run's values. */
  private Tensor meanOfRuns(Tensor values) {
    long length = weight.size(0) / groups;
    return values.unflatten(-1, groups, length).mean(-1).repeat(length, -1);
  }
}
