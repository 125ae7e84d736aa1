package dev.balboa.layers;

import dev.balboa.Fixed;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.nn.Nn;

/**
 * In training, sets a share of the elements to 0, and scales up the rest.
 *
 * @param rate that share
 * @param random the layer's own generator, which a checkpoint holds
 * @param mode whether it draws
 */
public record Dropout(@Fixed double rate, @Fixed Rng random, @Fixed Mode mode) implements Layer {
  /** Returns a layer in training, with a generator that is split from the given one. */
  public static Dropout of(Rng random, double rate) {
    return new Dropout(rate, random.split(), Mode.TRAINING);
  }

  @Override
  public Tensor apply(Tensor x) {
    return Nn.dropout(x, mode == Mode.TRAINING ? rate : 0, random);
  }
}
