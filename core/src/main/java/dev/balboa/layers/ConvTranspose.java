package dev.balboa.layers;

import dev.balboa.Fixed;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Nn;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A transposed convolution over 1 to 3 spatial axes, with the channels last.
 *
 * {@snippet :
 * ConvTranspose.of(random, 3, 16, ConvOptions.padded(1).strides(2), 3, 3)
 * }
 *
 * @param weight {@code [window..., out / groups, in]}
 * @param bias {@code [out]}, or null
 * @param options the padding, strides, dilations and groups
 */
public record ConvTranspose(Tensor weight, @Nullable Tensor bias, @Fixed ConvOptions options)
    implements Layer, TorchLayout {
  /** Draws a layer, whose window has a size for each spatial axis. */
  public static ConvTranspose of(
      Rng random, long in, long out, ConvOptions options, int... window) {
    Tensor weight =
        Weights.filter(
            "ConvTranspose", random, window, /* inner= */ out, /* outer= */ in, options.groups());
    return new ConvTranspose(weight, Weights.biasOf(random, weight, out), options);
  }

  /** Returns this layer with no bias. */
  public ConvTranspose withoutBias() {
    return new ConvTranspose(weight, null, options);
  }

  @Override
  public Tensor apply(Tensor x) {
    Tensor y =
        switch (weight.rank()) {
          case 3 -> Nn.convTranspose1d(x, weight, options);
          case 5 -> Nn.convTranspose3d(x, weight, options);
          default -> Nn.convTranspose2d(x, weight, options);
        };
    return bias == null ? y : y.add(bias);
  }

  @Override
  public void fromTorch(Map<String, Tensor> entries) {
    entries.computeIfPresent("weight", (_, theirs) -> Weights.filterFromTorch(theirs));
  }
}
