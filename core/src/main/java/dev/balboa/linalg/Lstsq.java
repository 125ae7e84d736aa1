package dev.balboa.linalg;

import dev.balboa.Tensor;

/**
 * The result of a least-squares fit.
 *
 * @param solution the shortest {@code x} that minimises the length of {@code a x - b}
 * @param residuals the squared length of {@code a x - b} for each right side
 * @param rank how many singular values were kept, as int64
 * @param singularValues those of {@code a}, in descending order
 */
public record Lstsq(Tensor solution, Tensor residuals, Tensor rank, Tensor singularValues) {}
