package dev.balboa.linalg;

import dev.balboa.Tensor;

/**
 * The eigenvalues and eigenvectors of a symmetric matrix.
 *
 * @param eigenvalues in ascending order
 * @param eigenvectors orthonormal columns, in each of which the largest entry is positive
 */
public record Eigh(Tensor eigenvalues, Tensor eigenvectors) {}
