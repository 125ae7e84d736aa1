package dev.balboa.layers;

import dev.balboa.Fixed;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Nn;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A convolution over 1 to 3 spatial axes, with the channels last.
 *
 * {@snippet :
 * Conv.of(random, 3, 16, ConvOptions.padded(1).strides(2), 3, 3)
 * }
 *
 * @param weight {@code [window..., in / groups, out]}
 * @param bias {@code [out]}, or null
 * @param options the padding, strides, dilations and groups
 */
public record Conv(Tensor weight, @Nullable Tensor bias, @Fixed ConvOptions options)
    implements Layer, TorchLayout {
  /** Draws a layer, whose window has a size for each spatial axis. */
  public static Conv of(Rng random, long in, long out, ConvOptions options, int... window) {
    Tensor weight = Weights.filter("Conv", random, window, in, out, options.groups());
    return new Conv(weight, Weights.biasOf(random, weight, out), options);
  }

  /** Returns this layer with no bias. */
  public Conv withoutBias() {
    return new Conv(weight, null, options);
  }

  @Override
  public Tensor apply(Tensor x) {
    Tensor y =
        switch (weight.rank()) {
          case 3 -> Nn.conv1d(x, weight, options);
          case 5 -> Nn.conv3d(x, weight, options);
          default -> Nn.conv2d(x, weight, options);
        };
    return bias == null ? y : y.add(bias);
  }

  @Override
  public void fromTorch(Map<String, Tensor> entries) {
    entries.computeIfPresent("weight", (_, theirs) -> Weights.filterFromTorch(theirs));
  }
}
