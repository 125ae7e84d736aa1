package dev.balboa.linalg;

import dev.balboa.Tensor;

/**
 * The factors of {@code a = u diag(s) vh}.
 *
 * @param u the left singular vectors as columns, in each of which the largest entry is positive
 * @param s the singular values, in descending order
 * @param vh the right singular vectors as rows
 */
public record Svd(Tensor u, Tensor s, Tensor vh) {}
