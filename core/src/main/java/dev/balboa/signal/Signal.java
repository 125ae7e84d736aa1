package dev.balboa.signal;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.linalg.Matrices;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.List;

/**
 * Spectra and filters, with SciPy's values. A signal runs along the last axis, and the others are a
 * batch.
 *
 * {@snippet :
 * Tensor smooth = Signal.sosfiltfilt(Signal.butter(4, Band.lowPass(40, 1000)), recording);
 * PowerSpectrum power = Signal.welch(smooth, Segments.of(256).sampleRate(1000));
 * }
 */
public final class Signal {
  private Signal() {}

  /**
   * Returns the short-time Fourier transform of a real signal. It is padded with zeros so that the
   * first segment is centred on the first sample, and the last is whole. A sine of height 1 gives
   * values of about 0.5.
   */
  public static Stft stft(Tensor x, Segments segments) {
    Tensor signal = working("stft", x);
    long[][] widths = new long[x.rank()][2];
    widths[x.rank() - 1] =
        new long[] {segments.length / 2, segments.length / 2 + segments.hop() - 1L};
    Tensor taper = segments.taper();
    Tensor values =
        Fft.rfft(segments.cut(signal.pad(widths)).mul(taper.div(taper.sum()).cast(signal.dtype())))
            .matrixTranspose();
    Tensor times =
        arange(Size.of(values, values.rank() - 1).tensor())
            .mul(segments.hop() / segments.sampleRate);
    return new Stft(frequencies(segments, signal.dtype()), times.cast(signal.dtype()), values);
  }

  /**
   * Returns the signal whose {@link #stft} has these values, or the nearest ones. It keeps the
   * zeros that made the last segment whole.
   *
   * @throws IllegalArgumentException if the segments overlap too little for the taper
   */
  public static Tensor istft(Tensor values, Segments segments) {
    if (Matrices.differ(
        Matrices.require("istft", values).shape().size(-2), segments.length / 2 + 1L)) {
      throw new InvalidShapeException(
          "istft: segments of %s have %s frequencies, unlike %s."
              .formatted(segments.length, segments.length / 2 + 1, Spec.of(values)));
    }
    Tensor pieces = Fft.irfft(values.matrixTranspose(), segments.length);
    Tensor taper = segments.taper().cast(pieces.dtype());
    Tensor count = Size.of(values, values.rank() - 1).tensor();
    Tensor weights =
        overlapped(
            taper.square().broadcastTo(stack(List.of(count, tensor((long) segments.length)), 0)),
            segments);
    Tensor checked =
        RuntimeCheck.that(
            "istft",
            weights.gt(1e-10),
            "the taper hides some samples in every segment. Raise the overlap",
            weights);
    return overlapped(pieces.mul(taper.mul(taper.sum())), segments).div(checked);
  }

  /** Adds up segments at their places, and drops the padding before and after. */
  private static Tensor overlapped(Tensor pieces, Segments segments) {
    Size count = Size.of(pieces, pieces.rank() - 2);
    List<Size> sizes = Sizes.of(pieces).subList(0, pieces.rank() - 2);
    sizes.add(
        count.minus(Size.of(1)).times(Size.of(segments.hop())).plus(Size.of(segments.length)));
    Tensor sums =
        zeros(pieces.dtype(), Sizes.vector(sizes))
            .at(Index.ellipsis(), Index.at(segments.places(count.tensor())))
            .add(pieces);
    int margin = segments.length / 2;
    return margin == 0 ? sums : sums.get(Index.ellipsis(), Index.slice(margin, -margin));
  }

  /**
   * Returns Welch's estimate of a real signal's one-sided spectral density: the mean over its whole
   * segments, each less its own mean.
   */
  public static PowerSpectrum welch(Tensor x, Segments segments) {
    Tensor signal = working("welch", x);
    Tensor isLong = Size.of(x, x.rank() - 1).tensor().ge(segments.length);
    Tensor pieces =
        segments.cut(
            RuntimeCheck.that("welch", isLong, "the signal is shorter than one segment", signal));
    Tensor taper = segments.taper();
    Tensor spectra =
        Fft.rfft(pieces.sub(pieces.mean(keepDims(-1))).mul(taper.cast(signal.dtype())));
    Tensor doubled = arange(segments.length / 2 + 1).mul(2);
    Tensor sides = where(doubled.eq(0).logicalOr(doubled.eq(segments.length)), 1, 2);
    Tensor scale = sides.div(taper.square().sum().mul(segments.sampleRate)).cast(signal.dtype());
    return new PowerSpectrum(
        frequencies(segments, signal.dtype()),
        spectra.real().square().add(spectra.imag().square()).mean(-2).mul(scale));
  }

  /**
   * Returns a Butterworth filter as float64 second-order sections, each a row {@code [b0, b1, b2,
   * 1, a1, a2]}. With two cutoffs it has twice as many poles as its order.
   */
  public static Tensor butter(int order, Band band) {
    return Butterworth.sections(order, band);
  }

  /**
   * Runs second-order sections over a signal, before which all was 0. The result has the signal's
   * type, as a float.
   */
  public static Tensor sosfilt(Tensor sections, Tensor x) {
    Tensor checked = normalised("sosfilt", sections);
    return ComplexTensor.map(
        working("sosfilt", x),
        part -> scope(() -> Cascade.filter(checked, part, tensor(0.0)).cast(part.dtype())));
  }

  /**
   * Runs second-order sections forwards and then backwards, which shifts no phase. The ends are
   * extended by their mirror images through the end points.
   */
  public static Tensor sosfiltfilt(Tensor sections, Tensor x) {
    String op = "sosfiltfilt";
    Tensor checked = normalised(op, sections);
    Tensor firstOrder = stopGradient(checked).get(":, 2::3").eq(0).sum(0).min();
    long margin =
        3 * (2 * checked.size(0) + 1 - (firstOrder instanceof Dense ? firstOrder.getLong() : 0));
    Tensor isLong = Size.of(working(op, x), x.rank() - 1).tensor().gt(margin);
    Tensor signal =
        RuntimeCheck.that(
            op, isLong, "the signal must have more than " + margin + " samples", working(op, x));
    return ComplexTensor.map(
        signal,
        part -> {
          Tensor extended = extended(part, margin);
          Tensor back = Cascade.filter(checked, extended, extended.get("..., 0")).flip(-1);
          return Cascade.filter(checked, back, back.get("..., 0"))
              .flip(-1)
              .get(Index.ellipsis(), Index.slice(margin, -margin))
              .cast(part.dtype());
        });
  }

  private static Tensor extended(Tensor x, long margin) {
    Tensor before =
        x.get("..., :1").mul(2).sub(x.get(Index.ellipsis(), Index.slice(1, margin + 1)).flip(-1));
    Tensor after =
        x.get("..., -1:")
            .mul(2)
            .sub(x.get(Index.ellipsis(), Index.slice(-margin - 1, -1)).flip(-1));
    return concat(List.of(before, x, after), -1);
  }

  /** Returns the complex128 response of second-order sections at some frequencies. */
  public static Tensor freqzSos(Tensor sections, Tensor frequencies, double sampleRate) {
    Tensor delay = frequencies.expandDims(-1).mul(complex(0.0, -2 * Math.PI / sampleRate)).exp();
    List<Tensor> c = normalised("freqzSos", sections).unstack(1);
    return c.get(2)
        .mul(delay)
        .add(c.get(1))
        .mul(delay)
        .add(c.get(0))
        .div(c.get(5).mul(delay).add(c.get(4)).mul(delay).add(1))
        .prod(-1);
  }

  private static Tensor normalised(String op, Tensor sections) {
    if (Dispatch.usable(op, sections).rank() != 2 || sections.size(1) != 6) {
      throw new InvalidShapeException(
          "%s: needs a row of 6 coefficients for each section, not %s."
              .formatted(op, Spec.of(sections)));
    }
    return sections.cast(FLOAT64).div(sections.get(":, 3:4"));
  }

  private static Tensor working(String op, Tensor x) {
    int _ = Axes.resolve(op, Dispatch.usable(op, x), -1);
    return x.cast(Types.working(Types.floating(x.dtype())));
  }

  private static Tensor frequencies(Segments segments, DType type) {
    return Fft.rfftFreq(type, segments.length, 1 / segments.sampleRate);
  }
}
