package dev.balboa;

/**
 * What {@link Tensor#histogram(long)} returns.
 *
 * @param counts the int64 number of elements in each bin
 * @param edges one more than there are bins. A bin holds its left edge, and the last both edges
 */
public record Histogram(Tensor counts, Tensor edges) {}
