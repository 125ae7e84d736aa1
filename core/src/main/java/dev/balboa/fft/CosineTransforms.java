package dev.balboa.fft;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.fft.FftKind;
import dev.balboa.internal.ops.fft.FourierTransforms;
import dev.balboa.internal.ops.fft.FourierTransforms.Pass;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Types;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Cosine transforms by Makhoul's method: one Fourier transform of the even samples and the reversed
 * odd ones.
 */
final class CosineTransforms {
  private CosineTransforms() {}

  static Tensor forward(Tensor x, FftOptions options) {
    return alongEach("dct", x, options, lines -> forwardLines(lines, options.norm()));
  }

  static Tensor inverse(Tensor x, FftOptions options) {
    return alongEach("idct", x, options, lines -> inverseLines(lines, options.norm()));
  }

  private static Tensor alongEach(
      String op, Tensor x, FftOptions options, UnaryOperator<Tensor> ofLines) {
    Tensor result = Dispatch.usable(op, x).cast(Types.working(Types.floating(x.dtype())));
    for (Pass pass : options.passes(op, x, FftKind.FFT, options.axisCount())) {
      Tensor lines = result.swapAxes(Axes.resolve(op, x, pass.axis()), -1);
      if (pass.length().isPresent()) {
        lines = FourierTransforms.resized(lines, Size.of(pass.length().getAsLong()));
      }
      result = ComplexTensor.map(lines, ofLines).swapAxes(pass.axis(), -1);
    }
    return result;
  }

  private static Tensor forwardLines(Tensor x, FftNorm norm) {
    Tensor spectrum = Fft.fft(concat(List.of(x.get("..., ::2"), x.get("..., 1::2").flip(-1)), -1));
    Tensor angles = angles(x);
    Tensor weights = weights(x, norm).mul(2);
    return spectrum
        .real()
        .mul(angles.cos().mul(weights).cast(x.dtype()))
        .add(spectrum.imag().mul(angles.sin().mul(weights).cast(x.dtype())));
  }

  private static Tensor inverseLines(Tensor y, FftNorm norm) {
    Tensor k = places(y);
    Tensor angles = angles(y);
    Tensor weights = Balboa.div(1, where(k.eq(0), 2, 1).mul(weights(y, norm)));
    Tensor turns =
        complex(angles.cos().mul(weights), angles.sin().mul(weights))
            .cast(Types.complexOf(y.dtype()));
    Tensor shuffled = Fft.ifft(y.mul(turns)).real();
    Tensor half = k.floorDivide(2);
    return shuffled.take(where(k.remainder(2).eq(0), half, length(y).sub(1).sub(half)), -1);
  }

  /** Returns what a scaling multiplies each value of the forward transform by. */
  private static Tensor weights(Tensor x, FftNorm norm) {
    Tensor period =
        where(places(x).eq(0).logicalAnd(tensor(norm == FftNorm.ORTHO)), 4, 2).mul(length(x));
    return period.cast(FLOAT64).pow(-norm.forwardPower());
  }

  private static Tensor angles(Tensor x) {
    return places(x).div(length(x)).mul(Math.PI / 2);
  }

  private static Tensor places(Tensor x) {
    return arange(length(x));
  }

  private static Tensor length(Tensor x) {
    return Size.of(x, x.rank() - 1).tensor();
  }
}
