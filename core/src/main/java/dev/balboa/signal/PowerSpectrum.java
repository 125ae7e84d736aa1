package dev.balboa.signal;

import dev.balboa.Tensor;

/**
 * How a signal's power is spread over frequency.
 *
 * @param frequencies that of each value
 * @param density the power per unit of frequency, along the last axis
 */
public record PowerSpectrum(Tensor frequencies, Tensor density) {}
