package dev.balboa.fft;

import java.util.OptionalLong;

/**
 * The axis and length of a transform.
 *
 * {@snippet :
 * Fft.rfft(x, FftOptions.along(0).length(512));
 * }
 *
 * @param axis the axis to transform, which may count from the end
 * @param length the length of the signal, which is cut or padded with zeros to fit
 */
public record FftOptions(int axis, OptionalLong length) {
  /** Returns the options for the whole of an axis. */
  public static FftOptions along(int axis) {
    return new FftOptions(axis, OptionalLong.empty());
  }

  /** Returns these options with a length. */
  public FftOptions length(long points) {
    return new FftOptions(axis, OptionalLong.of(points));
  }
}
