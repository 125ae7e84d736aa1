package dev.balboa.internal.cpu.fft;

/** The four transforms. The inverse ones divide by the length. */
public enum FftKind {
  /** Complex to complex. */
  FFT,
  /** The inverse of {@link #FFT}. */
  IFFT,
  /** Real to the first {@code n / 2 + 1} complex values. */
  RFFT,
  /** The inverse of {@link #RFFT}. */
  IRFFT
}
