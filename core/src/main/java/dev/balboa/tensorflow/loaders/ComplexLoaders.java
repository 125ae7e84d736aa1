package dev.balboa.tensorflow.loaders;

import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.nodes.Operation.binary;
import static dev.balboa.tensorflow.nodes.Operation.unary;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.fft.FftOptions;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.Arrays;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The ways in and out of complex values, and the Fourier transforms. */
final class ComplexLoaders {
  private ComplexLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Complex" -> _ -> binary(Balboa::complex);
      case "Real" -> _ -> unary(Tensor::real);
      case "Imag" -> _ -> unary(Tensor::imag);
      case "ComplexAbs" -> _ -> unary(Tensor::abs);
      case "Angle" -> _ -> unary(Tensor::angle);
      case "Conj" -> _ -> unary(Tensor::conj);
      case "FFT", "FFT2D", "FFT3D" -> node -> unary(x -> Fft.fftn(x, lastAxes(node)));
      case "IFFT", "IFFT2D", "IFFT3D" -> node -> unary(x -> Fft.ifftn(x, lastAxes(node)));
      case "RFFT", "RFFT2D", "RFFT3D" ->
          node -> binary((x, lengths) -> Fft.rfftn(x, sized(lastAxes(node), lengths)));
      case "IRFFT", "IRFFT2D", "IRFFT3D" ->
          node -> binary((x, lengths) -> Fft.irfftn(x, sized(lastAxes(node), lengths)));
      case "FFTND" -> node -> alongAxes(node, Fft::fftn);
      case "IFFTND" -> node -> alongAxes(node, Fft::ifftn);
      case "RFFTND" -> node -> alongAxes(node, Fft::rfftn);
      case "IRFFTND" -> node -> alongAxes(node, Fft::irfftn);
      default -> null;
    };
  }

  private static FftOptions lastAxes(NodeView node) {
    return node.op().endsWith("3D")
        ? FftOptions.along(-3, -2, -1)
        : node.op().endsWith("2D") ? FftOptions.along(-2, -1) : FftOptions.along(-1);
  }

  private static FftOptions sized(FftOptions options, Tensor given) {
    long[] lengths = Inputs.longs(given);
    return lengths.length == 0
        ? options
        : options.length(lengths[0], Arrays.copyOfRange(lengths, 1, lengths.length));
  }

  private static Operation alongAxes(
      NodeView node, BiFunction<Tensor, FftOptions, Tensor> transform) {
    return taking(
        node,
        3,
        in -> {
          int[] axes = Inputs.axes(in.get(2));
          FftOptions options =
              axes.length == 0
                  ? FftOptions.defaults()
                  : FftOptions.along(axes[0], Arrays.copyOfRange(axes, 1, axes.length));
          return transform.apply(in.getFirst(), sized(options, in.get(1)));
        });
  }
}
