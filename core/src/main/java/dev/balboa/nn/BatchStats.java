package dev.balboa.nn;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.zeros;

import dev.balboa.Tensor;

/**
 * The running statistics of batch normalisation. They are a tree, but not parameters: keep them out
 * of what {@code grad} differentiates.
 *
 * @param mean each channel's mean
 * @param variance each channel's variance
 */
public record BatchStats(Tensor mean, Tensor variance) {
  /** Returns the default float statistics to start from: means of 0 and variances of 1. */
  public static BatchStats initial(long channels) {
    return new BatchStats(zeros(channels), ones(channels));
  }
}
