package dev.balboa.linalg;

import dev.balboa.Tensor;

/**
 * A determinant as {@code sign * exp(logAbsDet)}.
 *
 * @param sign 1, -1, or 0 for a singular matrix
 * @param logAbsDet the natural logarithm of the determinant's magnitude
 */
public record Slogdet(Tensor sign, Tensor logAbsDet) {}
