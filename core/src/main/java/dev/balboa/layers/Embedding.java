package dev.balboa.layers;

import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.nn.Nn;

/**
 * Looks up a row for each integer id.
 *
 * @param weight {@code [count, width]}
 */
public record Embedding(Tensor weight) implements Layer {
  /** Draws standard normal rows. */
  public static Embedding of(Rng random, long count, long width) {
    return new Embedding(Weights.normal(random, count, width));
  }

  @Override
  public Tensor apply(Tensor ids) {
    return Nn.embedding(ids, weight);
  }
}
