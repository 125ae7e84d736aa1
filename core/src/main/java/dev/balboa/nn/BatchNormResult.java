package dev.balboa.nn;

import dev.balboa.Tensor;

/**
 * What batch normalisation gives in training.
 *
 * @param output the normalised batch
 * @param stats the running statistics for the next step, through which no gradient flows
 */
public record BatchNormResult(Tensor output, BatchStats stats) {}
