package dev.balboa.tensorflow.builtins;

import static dev.balboa.tensorflow.builtins.Kernel.outputs;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.fft.FftKind;
import dev.balboa.internal.ops.fft.FourierTransforms;
import dev.balboa.internal.ops.fft.FourierTransforms.Pass;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Fourier transforms along the last axis, and the ways in and out of their complex values. */
final class ComplexOps {

  private record Complex(Tensor real, Tensor imaginary) {}

  private ComplexOps() {}

  static @Nullable KernelLoader find(String op) {
    return switch (op) {
      case "Complex" -> (_, _) -> in -> complex(Balboa.broadcastArrays(in.tensor(0), in.tensor(1)));
      case "Real" -> (_, _) -> in -> outputs(first(in).real());
      case "Imag" -> (_, _) -> in -> outputs(first(in).imaginary());
      case "ComplexAbs" -> (_, _) -> in -> outputs(first(in).real().hypot(first(in).imaginary()));
      case "Conj" ->
          (_, _) -> in -> outputs(new Complex(first(in).real(), first(in).imaginary().neg()));
      case "FFT" ->
          (_, _) -> in -> complex(transform(FftKind.FFT, parts(in), OptionalLong.empty()));
      case "IFFT" ->
          (_, _) -> in -> complex(transform(FftKind.IFFT, parts(in), OptionalLong.empty()));
      case "RFFT" ->
          (_, _) -> in -> complex(transform(FftKind.RFFT, List.of(in.tensor(0)), length(in)));
      case "IRFFT" -> (_, _) -> in -> transform(FftKind.IRFFT, parts(in), length(in)).toArray();
      default -> null;
    };
  }

  private static Complex first(NodeCall in) {
    return in.value(0, Complex.class);
  }

  private static List<Tensor> parts(NodeCall in) {
    return List.of(first(in).real(), first(in).imaginary());
  }

  private static Object[] complex(List<Tensor> parts) {
    return outputs(new Complex(parts.getFirst(), parts.getLast()));
  }

  private static OptionalLong length(NodeCall in) {
    return OptionalLong.of(in.tensor(1).reshape(1).getLong(0));
  }

  private static List<Tensor> transform(FftKind kind, List<Tensor> parts, OptionalLong length) {
    return FourierTransforms.apply(kind.name(), parts, new Pass(kind, -1, length));
  }
}
