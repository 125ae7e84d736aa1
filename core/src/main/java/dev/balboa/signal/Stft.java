package dev.balboa.signal;

import dev.balboa.Tensor;

/**
 * A short-time Fourier transform.
 *
 * @param frequencies that of each row
 * @param times the middle of each column's segment
 * @param values complex, with the signal's other axes before those two
 */
public record Stft(Tensor frequencies, Tensor times, Tensor values) {}
