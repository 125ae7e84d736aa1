package dev.balboa.fft;

import static dev.balboa.fft.FftOptions.along;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.fft.FftKind;
import dev.balboa.internal.ops.fft.FourierTransforms;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Discrete Fourier transforms of any length, in n log n time, with NumPy's values: the forward ones
 * are not scaled, and the inverse ones divide by the length.
 *
 * {@snippet :
 * Spectrum spectrum = Fft.rfft(tensor(0.0, 1.0, 0.0, -1.0));
 * spectrum.magnitude();   // [0, 2, 0]
 * Fft.irfft(spectrum);    // [0, 1, 0, -1]
 * }
 *
 * <p>A transform takes the last axis, or the last two, and all others are a batch. Where a length
 * is given, the input is cut or padded with zeros to fit it. Integers become floats as they do for
 * {@link Tensor#div}.
 */
public final class Fft {
  private Fft() {}

  /** Returns the whole spectrum of a real signal. */
  public static Spectrum fft(Tensor x) {
    return fft(x, along(-1));
  }

  /** As {@link #fft(Tensor)}, for a signal of some length. */
  public static Spectrum fft(Tensor x, long length) {
    return fft(x, along(-1).length(length));
  }

  /** As {@link #fft(Tensor)}, along any axis. */
  public static Spectrum fft(Tensor x, FftOptions options) {
    return spectrum(
        FourierTransforms.apply("fft", Collections.singletonList(x), options.pass(FftKind.FFT)));
  }

  /** Returns the spectrum of a complex signal. */
  public static Spectrum fft(Spectrum x) {
    return fft(x, along(-1));
  }

  /** As {@link #fft(Spectrum)}, for a signal of some length. */
  public static Spectrum fft(Spectrum x, long length) {
    return fft(x, along(-1).length(length));
  }

  /** As {@link #fft(Spectrum)}, along any axis. */
  public static Spectrum fft(Spectrum x, FftOptions options) {
    return spectrum(FourierTransforms.apply("fft", parts(x), options.pass(FftKind.FFT)));
  }

  /** Returns the complex signal that has a spectrum. */
  public static Spectrum ifft(Spectrum x) {
    return ifft(x, along(-1));
  }

  /** As {@link #ifft(Spectrum)}, for a signal of some length. */
  public static Spectrum ifft(Spectrum x, long length) {
    return ifft(x, along(-1).length(length));
  }

  /** As {@link #ifft(Spectrum)}, along any axis. */
  public static Spectrum ifft(Spectrum x, FftOptions options) {
    return spectrum(FourierTransforms.apply("ifft", parts(x), options.pass(FftKind.IFFT)));
  }

  /**
   * Returns the first {@code n / 2 + 1} values of a real signal's spectrum; the rest mirror them.
   */
  public static Spectrum rfft(Tensor x) {
    return rfft(x, along(-1));
  }

  /** As {@link #rfft(Tensor)}, for a signal of some length. */
  public static Spectrum rfft(Tensor x, long length) {
    return rfft(x, along(-1).length(length));
  }

  /** As {@link #rfft(Tensor)}, along any axis. */
  public static Spectrum rfft(Tensor x, FftOptions options) {
    return spectrum(
        FourierTransforms.apply("rfft", Collections.singletonList(x), options.pass(FftKind.RFFT)));
  }

  /**
   * Returns the real signal of length {@code 2 * (m - 1)} whose {@link #rfft} is these m values.
   */
  public static Tensor irfft(Spectrum x) {
    return irfft(x, along(-1));
  }

  /** As {@link #irfft(Spectrum)}, for a signal of some length. An odd length must be given. */
  public static Tensor irfft(Spectrum x, long length) {
    return irfft(x, along(-1).length(length));
  }

  /** As {@link #irfft(Spectrum)}, along any axis. */
  public static Tensor irfft(Spectrum x, FftOptions options) {
    return FourierTransforms.apply("irfft", parts(x), options.pass(FftKind.IRFFT)).getFirst();
  }

  /** Returns the whole spectrum of a real image. */
  public static Spectrum fft2(Tensor x) {
    return spectrum(
        FourierTransforms.apply(
            "fft2",
            Collections.singletonList(x),
            along(-1).pass(FftKind.FFT),
            along(-2).pass(FftKind.FFT)));
  }

  /** As {@link #fft2(Tensor)}, for an image of some size. */
  public static Spectrum fft2(Tensor x, long rows, long columns) {
    return spectrum(
        FourierTransforms.apply(
            "fft2",
            Collections.singletonList(x),
            along(-1).length(columns).pass(FftKind.FFT),
            along(-2).length(rows).pass(FftKind.FFT)));
  }

  /** Returns the spectrum of a complex image. */
  public static Spectrum fft2(Spectrum x) {
    return spectrum(
        FourierTransforms.apply(
            "fft2", parts(x), along(-1).pass(FftKind.FFT), along(-2).pass(FftKind.FFT)));
  }

  /** As {@link #fft2(Spectrum)}, for an image of some size. */
  public static Spectrum fft2(Spectrum x, long rows, long columns) {
    return spectrum(
        FourierTransforms.apply(
            "fft2",
            parts(x),
            along(-1).length(columns).pass(FftKind.FFT),
            along(-2).length(rows).pass(FftKind.FFT)));
  }

  /** Returns the complex image that has a spectrum. */
  public static Spectrum ifft2(Spectrum x) {
    return spectrum(
        FourierTransforms.apply(
            "ifft2", parts(x), along(-1).pass(FftKind.IFFT), along(-2).pass(FftKind.IFFT)));
  }

  /** As {@link #ifft2(Spectrum)}, for an image of some size. */
  public static Spectrum ifft2(Spectrum x, long rows, long columns) {
    return spectrum(
        FourierTransforms.apply(
            "ifft2",
            parts(x),
            along(-1).length(columns).pass(FftKind.IFFT),
            along(-2).length(rows).pass(FftKind.IFFT)));
  }

  /** Returns the first {@code n / 2 + 1} columns of a real image's spectrum. */
  public static Spectrum rfft2(Tensor x) {
    return spectrum(
        FourierTransforms.apply(
            "rfft2",
            Collections.singletonList(x),
            along(-1).pass(FftKind.RFFT),
            along(-2).pass(FftKind.FFT)));
  }

  /** As {@link #rfft2(Tensor)}, for an image of some size. */
  public static Spectrum rfft2(Tensor x, long rows, long columns) {
    return spectrum(
        FourierTransforms.apply(
            "rfft2",
            Collections.singletonList(x),
            along(-1).length(columns).pass(FftKind.RFFT),
            along(-2).length(rows).pass(FftKind.FFT)));
  }

  /** Returns the real image of even width whose {@link #rfft2} this is. */
  public static Tensor irfft2(Spectrum x) {
    return FourierTransforms.apply(
            "irfft2", parts(x), along(-2).pass(FftKind.IFFT), along(-1).pass(FftKind.IRFFT))
        .getFirst();
  }

  /** As {@link #irfft2(Spectrum)}, for an image of some size. */
  public static Tensor irfft2(Spectrum x, long rows, long columns) {
    return FourierTransforms.apply(
            "irfft2",
            parts(x),
            along(-2).length(rows).pass(FftKind.IFFT),
            along(-1).length(columns).pass(FftKind.IRFFT))
        .getFirst();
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

  /** Shifts both parts of a spectrum; see {@link #fftShift(Tensor, int...)}. */
  public static Spectrum fftShift(Spectrum x, int... axes) {
    return new Spectrum(fftShift(x.real(), axes), fftShift(x.imag(), axes));
  }

  /** Undoes {@link #fftShift(Tensor, int...)}, from which it differs for odd sizes. */
  public static Tensor ifftShift(Tensor x, int... axes) {
    return FourierTransforms.shift("ifftShift", x, axes, false);
  }

  /** Undoes {@link #fftShift(Spectrum, int...)}. */
  public static Spectrum ifftShift(Spectrum x, int... axes) {
    return new Spectrum(ifftShift(x.real(), axes), ifftShift(x.imag(), axes));
  }

  private static void checkSampling(String op, DType dtype, long length, double spacing) {
    if (!dtype.isFloating() || length < 1 || spacing == 0 || !Double.isFinite(spacing)) {
      throw new IllegalArgumentException(
          "%s: needs a float type, a positive length and a finite spacing other than 0, not %s, %s and %s."
              .formatted(op, dtype, length, spacing));
    }
  }

  private static List<Tensor> parts(Spectrum x) {
    return Arrays.asList(x.real(), x.imag());
  }

  private static Spectrum spectrum(List<Tensor> parts) {
    return new Spectrum(parts.get(0), parts.get(1));
  }
}
