package dev.balboa.optimize;

import dev.balboa.Tensor;

/**
 * A local minimum.
 *
 * @param <P> the parameters' tree
 * @param x where it lies
 * @param value the function there; for least squares, half the sum of the squares
 * @param iterations how many the search took, as an int64 scalar
 * @param evaluations how often it called the function
 */
public record Minimum<P>(P x, Tensor value, Tensor iterations, Tensor evaluations) {}
