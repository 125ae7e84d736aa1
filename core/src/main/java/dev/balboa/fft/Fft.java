package dev.balboa.fft;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.fft.FftKind;
import dev.balboa.internal.ops.fft.FourierTransforms;

/**
 * Discrete Fourier and cosine transforms of any length, in n log n time, with SciPy's values:
 * unless an {@link FftNorm} says otherwise, the inverse ones divide by the length.
 *
 * {@snippet :
 * Tensor spectrum = Fft.rfft(tensor(0.0, 1.0, 0.0, -1.0));
 * spectrum.abs();         // [0, 2, 0]
 * Fft.irfft(spectrum);    // [0, 1, 0, -1]
 * }
 *
 * <p>The axes that a transform does not take are a batch. Where a length is given, the input is cut
 * or padded with zeros to fit it. Integers become floats as they do for {@link Tensor#div}, and
 * 16-bit floats become float32.
 */
public final class Fft {
  private Fft() {}

  /** Returns the spectrum of a real or complex signal. */
  public static Tensor fft(Tensor x) {
    return fft(x, FftOptions.defaults());
  }

  /** As {@link #fft(Tensor)}, for a signal of some length. */
  public static Tensor fft(Tensor x, long length) {
    return fft(x, FftOptions.defaults().length(length));
  }

  /** As {@link #fft(Tensor)}, along any axis and with any scaling. */
  public static Tensor fft(Tensor x, FftOptions options) {
    return transform("fft", x, FftKind.FFT, 1, options);
  }

  /** Returns the complex signal that has a spectrum. */
  public static Tensor ifft(Tensor x) {
    return ifft(x, FftOptions.defaults());
  }

  /** As {@link #ifft(Tensor)}, for a signal of some length. */
  public static Tensor ifft(Tensor x, long length) {
    return ifft(x, FftOptions.defaults().length(length));
  }

  /** As {@link #ifft(Tensor)}, along any axis and with any scaling. */
  public static Tensor ifft(Tensor x, FftOptions options) {
    return transform("ifft", x, FftKind.IFFT, 1, options);
  }

  /**
   * Returns the first {@code n / 2 + 1} values of a real signal's spectrum; the rest mirror them.
   */
  public static Tensor rfft(Tensor x) {
    return rfft(x, FftOptions.defaults());
  }

  /** As {@link #rfft(Tensor)}, for a signal of some length. */
  public static Tensor rfft(Tensor x, long length) {
    return rfft(x, FftOptions.defaults().length(length));
  }

  /** As {@link #rfft(Tensor)}, along any axis and with any scaling. */
  public static Tensor rfft(Tensor x, FftOptions options) {
    return transform("rfft", x, FftKind.RFFT, 1, options);
  }

  /** Returns the real signal of length {@code 2 (m - 1)} whose {@link #rfft} is these m values. */
  public static Tensor irfft(Tensor x) {
    return irfft(x, FftOptions.defaults());
  }

  /** As {@link #irfft(Tensor)}, for a signal of some length. An odd length must be given. */
  public static Tensor irfft(Tensor x, long length) {
    return irfft(x, FftOptions.defaults().length(length));
  }

  /** As {@link #irfft(Tensor)}, along any axis and with any scaling. */
  public static Tensor irfft(Tensor x, FftOptions options) {
    return transform("irfft", x, FftKind.IRFFT, 1, options);
  }

  /** Returns the {@link #fft} of the last two axes. */
  public static Tensor fft2(Tensor x) {
    return fft2(x, FftOptions.defaults());
  }

  /** As {@link #fft2(Tensor)}, for an image of some size. */
  public static Tensor fft2(Tensor x, long rows, long columns) {
    return fft2(x, FftOptions.defaults().length(rows, columns));
  }

  /** As {@link #fft2(Tensor)}, along any two axes and with any scaling. */
  public static Tensor fft2(Tensor x, FftOptions options) {
    return transform("fft2", x, FftKind.FFT, 2, options);
  }

  /** Returns the {@link #fft} of all axes. */
  public static Tensor fftn(Tensor x) {
    return fftn(x, FftOptions.defaults());
  }

  /** As {@link #fftn(Tensor)}, along any axes and with any scaling. */
  public static Tensor fftn(Tensor x, FftOptions options) {
    return transform("fftn", x, FftKind.FFT, 0, options);
  }

  /** Returns the {@link #ifft} of the last two axes. */
  public static Tensor ifft2(Tensor x) {
    return ifft2(x, FftOptions.defaults());
  }

  /** As {@link #ifft2(Tensor)}, for an image of some size. */
  public static Tensor ifft2(Tensor x, long rows, long columns) {
    return ifft2(x, FftOptions.defaults().length(rows, columns));
  }

  /** As {@link #ifft2(Tensor)}, along any two axes and with any scaling. */
  public static Tensor ifft2(Tensor x, FftOptions options) {
    return transform("ifft2", x, FftKind.IFFT, 2, options);
  }

  /** Returns the {@link #ifft} of all axes. */
  public static Tensor ifftn(Tensor x) {
    return ifftn(x, FftOptions.defaults());
  }

  /** As {@link #ifftn(Tensor)}, along any axes and with any scaling. */
  public static Tensor ifftn(Tensor x, FftOptions options) {
    return transform("ifftn", x, FftKind.IFFT, 0, options);
  }

  /** Returns the {@link #rfft} of the last two axes, of which the last has the real signal. */
  public static Tensor rfft2(Tensor x) {
    return rfft2(x, FftOptions.defaults());
  }

  /** As {@link #rfft2(Tensor)}, for an image of some size. */
  public static Tensor rfft2(Tensor x, long rows, long columns) {
    return rfft2(x, FftOptions.defaults().length(rows, columns));
  }

  /** As {@link #rfft2(Tensor)}, along any two axes and with any scaling. */
  public static Tensor rfft2(Tensor x, FftOptions options) {
    return transform("rfft2", x, FftKind.RFFT, 2, options);
  }

  /** Returns the {@link #rfft} of all axes, of which the last has the real signal. */
  public static Tensor rfftn(Tensor x) {
    return rfftn(x, FftOptions.defaults());
  }

  /** As {@link #rfftn(Tensor)}, along any axes and with any scaling. */
  public static Tensor rfftn(Tensor x, FftOptions options) {
    return transform("rfftn", x, FftKind.RFFT, 0, options);
  }

  /** Returns the {@link #irfft} of the last two axes, of which the last has the real signal. */
  public static Tensor irfft2(Tensor x) {
    return irfft2(x, FftOptions.defaults());
  }

  /** As {@link #irfft2(Tensor)}, for an image of some size. */
  public static Tensor irfft2(Tensor x, long rows, long columns) {
    return irfft2(x, FftOptions.defaults().length(rows, columns));
  }

  /** As {@link #irfft2(Tensor)}, along any two axes and with any scaling. */
  public static Tensor irfft2(Tensor x, FftOptions options) {
    return transform("irfft2", x, FftKind.IRFFT, 2, options);
  }

  /** Returns the {@link #irfft} of all axes, of which the last has the real signal. */
  public static Tensor irfftn(Tensor x) {
    return irfftn(x, FftOptions.defaults());
  }

  /** As {@link #irfftn(Tensor)}, along any axes and with any scaling. */
  public static Tensor irfftn(Tensor x, FftOptions options) {
    return transform("irfftn", x, FftKind.IRFFT, 0, options);
  }

  /** Returns the real spectrum of a Hermitian signal, of which this is the first half. */
  public static Tensor hfft(Tensor x) {
    return hfft(x, FftOptions.defaults());
  }

  /** As {@link #hfft(Tensor)}, along any axis and with any length and scaling. */
  public static Tensor hfft(Tensor x, FftOptions options) {
    return transform("hfft", x.conj(), FftKind.IRFFT, 1, options.norm(options.norm().mirrored()));
  }

  /** Returns the first half of the Hermitian signal that has a real spectrum. */
  public static Tensor ihfft(Tensor x) {
    return ihfft(x, FftOptions.defaults());
  }

  /** As {@link #ihfft(Tensor)}, along any axis and with any length and scaling. */
  public static Tensor ihfft(Tensor x, FftOptions options) {
    return transform("ihfft", x, FftKind.RFFT, 1, options.norm(options.norm().mirrored())).conj();
  }

  /**
   * Returns the cosine transform of type II, {@code y[k] = 2 sum of x[j] cos(pi k (2j + 1) / 2n)}.
   */
  public static Tensor dct(Tensor x) {
    return dct(x, FftOptions.defaults());
  }

  /** As {@link #dct(Tensor)}, along each of some axes, and with any lengths and scaling. */
  public static Tensor dct(Tensor x, FftOptions options) {
    return CosineTransforms.forward(x, options);
  }

  /** Returns the signal whose {@link #dct} this is: a cosine transform of type III. */
  public static Tensor idct(Tensor x) {
    return idct(x, FftOptions.defaults());
  }

  /** As {@link #idct(Tensor)}, along each of some axes, and with any lengths and scaling. */
  public static Tensor idct(Tensor x, FftOptions options) {
    return CosineTransforms.inverse(x, options);
  }

  /** Returns the default float frequency of each value of an {@link #fft}, in cycles per sample. */
  public static Tensor fftFreq(long length) {
    return fftFreq(length, 1);
  }

  /**
   * Returns the default float frequencies of an {@link #fft} of samples that are some distance
   * apart.
   */
  public static Tensor fftFreq(long length, double spacing) {
    return fftFreq(Balboa.defaultFloat(), length, spacing);
  }

  /** As {@link #fftFreq(long, double)}, in a float type. */
  public static Tensor fftFreq(DType dtype, long length, double spacing) {
    checkSampling("fftFreq", dtype, length, spacing);
    Tensor cycles = ifftShift(Balboa.arange(-(length / 2), length - length / 2));
    return cycles.div(length * spacing).cast(dtype);
  }

  /**
   * Returns the default float frequency of each value of an {@link #rfft}, in cycles per sample.
   */
  public static Tensor rfftFreq(long length) {
    return rfftFreq(length, 1);
  }

  /**
   * Returns the default float frequencies of an {@link #rfft} of samples that are some distance
   * apart.
   */
  public static Tensor rfftFreq(long length, double spacing) {
    return rfftFreq(Balboa.defaultFloat(), length, spacing);
  }

  /** As {@link #rfftFreq(long, double)}, in a float type. */
  public static Tensor rfftFreq(DType dtype, long length, double spacing) {
    checkSampling("rfftFreq", dtype, length, spacing);
    return Balboa.arange(length / 2 + 1).div(length * spacing).cast(dtype);
  }

  /** Moves the zero frequency to the middle of some axes, or of all if none is given. */
  public static Tensor fftShift(Tensor x, int... axes) {
    return FourierTransforms.shift("fftShift", x, axes, true);
  }

  /** Undoes {@link #fftShift(Tensor, int...)}, from which it differs for odd sizes. */
  public static Tensor ifftShift(Tensor x, int... axes) {
    return FourierTransforms.shift("ifftShift", x, axes, false);
  }

  private static void checkSampling(String op, DType dtype, long length, double spacing) {
    if (!dtype.isFloating() || length < 1 || spacing == 0 || !Double.isFinite(spacing)) {
      throw new IllegalArgumentException(
          "%s: needs a float type, a positive length and a finite spacing other than 0, not %s, %s and %s."
              .formatted(op, dtype, length, spacing));
    }
  }

  private static Tensor transform(String op, Tensor x, FftKind kind, int axes, FftOptions options) {
    return FourierTransforms.apply(op, x, options.passes(op, x, kind, axes));
  }
}
