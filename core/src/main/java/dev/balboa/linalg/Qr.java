package dev.balboa.linalg;

import dev.balboa.Tensor;

/**
 * The factors of {@code a = q r}.
 *
 * @param q orthonormal columns
 * @param r upper triangular, with a diagonal that is not negative
 */
public record Qr(Tensor q, Tensor r) {}
