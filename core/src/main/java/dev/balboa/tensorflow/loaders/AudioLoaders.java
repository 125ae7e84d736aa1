package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.div;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.tensorflow.loaders.Arity.taking;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import org.jspecify.annotations.Nullable;

/** Loads the audio front end of TensorFlow's speech models, which computes in float64. */
final class AudioLoaders {
  private static final double LEAST_ENERGY = 1e-12;

  private AudioLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "AudioSpectrogram" -> AudioLoaders::spectrogram;
      case "Mfcc" -> AudioLoaders::mfcc;
      default -> null;
    };
  }

  /** Takes {@code [samples, channels]}, and gives {@code [channels, windows, bins]}. */
  private static Operation spectrogram(NodeView node) {
    int size = Math.toIntExact(node.integer("window_size"));
    long stride = node.integer("stride");
    if (size < 2 || size > 1 << 24 || stride < 1) {
      throw node.unsupported(stride < 1 ? "stride" : "window_size");
    }
    long points = Long.highestOneBit(size - 1L) * 2;
    boolean isSquared = node.bool("magnitude_squared", false);
    return taking(
        node,
        1,
        in -> {
          Tensor signals = Inputs.ranked(in.getFirst(), 2, 2).transpose().cast(FLOAT64);
          if (signals.size(1) < size) {
            return zeros(FLOAT32, signals.size(0), 0, points / 2 + 1);
          }
          Tensor hann = arange(size).mul(Math.PI / size).sin().square();
          Tensor spectra =
              Fft.rfft(
                  signals
                      .slidingWindowView(size, 1)
                      .get(Index.all(), Index.all().step(stride))
                      .mul(hann),
                  points);
          return (isSquared ? spectra.real().square().add(spectra.imag().square()) : spectra.abs())
              .cast(FLOAT32);
        });
  }

  private static Operation mfcc(NodeView node) {
    int bands = Math.toIntExact(node.integer("filterbank_channel_count", 40));
    long count = node.integer("dct_coefficient_count", 13);
    double lower = node.real("lower_frequency_limit", 20);
    double upper = node.real("upper_frequency_limit", 4000);
    if (count < 1 || count > bands || !(lower >= 0 && lower < upper)) {
      throw node.unsupported(
          count < 1 || count > bands ? "dct_coefficient_count" : "lower_frequency_limit");
    }
    return taking(
        node,
        2,
        in -> {
          Tensor magnitudes = Inputs.ranked(in.getFirst(), 3, 3).cast(FLOAT64).sqrt();
          Tensor step = Inputs.single(in.get(1)).cast(FLOAT64).div(2.0 * (magnitudes.size(2) - 1));
          Tensor logs =
              magnitudes
                  .matmul(filterbank(magnitudes.size(2), step, bands, lower, upper))
                  .maximum(LEAST_ENERGY)
                  .log();
          return Fft.dct(logs)
              .get(Index.ellipsis(), Index.sliceTo(count))
              .mul(Math.sqrt(0.5 / bands))
              .cast(FLOAT32);
        });
  }

  /** Triangles that are evenly spaced in mels. The bin nearest the lower limit is left out. */
  private static Tensor filterbank(
      long bins, Tensor hertzPerBin, int bands, double lower, double upper) {
    Tensor bin = arange(bins).expandDims(1);
    Tensor lowest = mels(tensor(lower));
    Tensor place =
        mels(bin.mul(hertzPerBin)).sub(lowest).div(mels(tensor(upper)).sub(lowest)).mul(bands + 1L);
    Tensor isUsed =
        bin.ge(div(lower, hertzPerBin).add(1.5).floor())
            .logicalAnd(bin.le(div(upper, hertzPerBin)));
    return where(isUsed, sub(1, place.sub(arange(1, bands + 1L)).abs()).maximum(0), 0);
  }

  private static Tensor mels(Tensor hertz) {
    return hertz.div(700).log1p().mul(1127);
  }
}
