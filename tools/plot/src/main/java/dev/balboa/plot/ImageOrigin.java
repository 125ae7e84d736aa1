package dev.balboa.plot;

/** Where {@link Plots#imshow} puts row 0. */
public enum ImageOrigin {
  /** At the top, as in a printed matrix or a photograph. */
  UPPER,
  /** At the bottom, as in a spectrogram. */
  LOWER
}
