package dev.balboa.linalg;

import dev.balboa.Tensor;

/**
 * The eigenvalues and right eigenvectors of square matrices. Both are complex.
 *
 * @param eigenvalues in no particular order
 * @param eigenvectors a column of length 1 for each, whose largest entry is real and positive
 */
public record Eig(Tensor eigenvalues, Tensor eigenvectors) {}
