/** Discrete Fourier transforms. Start at {@link dev.balboa.fft.Fft}. */
package dev.balboa.fft;
