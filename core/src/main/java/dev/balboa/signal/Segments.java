package dev.balboa.signal;

import static dev.balboa.Balboa.arange;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Size;
import java.util.Objects;

/**
 * How a signal is cut into overlapping, tapered segments. Each method returns a changed copy.
 *
 * {@snippet :
 * Segments.of(512).overlap(384).window(Window.hamming()).sampleRate(16_000);
 * }
 */
public final class Segments {
  final int length;
  final double sampleRate;
  private final int overlap;
  private final Window window;

  private Segments(int length, int overlap, Window window, double sampleRate) {
    if (overlap < 0 || overlap >= length || !(sampleRate > 0)) {
      throw new IllegalArgumentException(
          "Segments: needs an overlap from 0 up to the length, and a positive rate, not %s of %s and %s."
              .formatted(overlap, length, sampleRate));
    }
    this.length = length;
    this.overlap = overlap;
    this.window = Objects.requireNonNull(window, "window");
    this.sampleRate = sampleRate;
  }

  /**
   * Returns segments of so many samples, which overlap by half, under a Hann window, at one sample
   * per unit of time.
   */
  public static Segments of(int length) {
    return new Segments(length, length / 2, Window.hann(), 1);
  }

  /** Sets how many samples two neighbours share. */
  public Segments overlap(int samples) {
    return new Segments(length, samples, window, sampleRate);
  }

  /** Sets the taper. */
  public Segments window(Window taper) {
    return new Segments(length, overlap, taper, sampleRate);
  }

  /** Sets the samples per unit of time, which gives frequencies and times their units. */
  public Segments sampleRate(double rate) {
    return new Segments(length, overlap, window, rate);
  }

  int hop() {
    return length - overlap;
  }

  Tensor taper() {
    return window.periodic(length);
  }

  /** Returns the whole segments along the last axis, as rows. */
  Tensor cut(Tensor x) {
    Tensor count = Size.of(x, x.rank() - 1).tensor().sub(overlap).floorDivide(hop());
    return x.take(places(count), -1);
  }

  /** Returns the position in the signal of each sample of so many segments. */
  Tensor places(Tensor count) {
    return arange(count).mul(hop()).expandDims(1).add(arange(length));
  }

  @Override
  public String toString() {
    return "Segments[length=%s, overlap=%s, %s, sampleRate=%s]"
        .formatted(length, overlap, window, sampleRate);
  }
}
