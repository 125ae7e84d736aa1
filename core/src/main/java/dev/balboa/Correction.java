package dev.balboa;

/**
 * What a variance subtracts from the count that it divides by, NumPy's {@code ddof}. {@link
 * Balboa#correction} makes one.
 *
 * @param value 0 for a population, and 1 for the unbiased estimate from a sample
 */
public record Correction(double value) {}
