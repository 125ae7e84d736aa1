package dev.balboa.layers;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.zeros;

import dev.balboa.Fixed;
import dev.balboa.Tensor;
import dev.balboa.nn.Norms;

/**
 * Gives each row along the last axis a mean of 0 and a variance of 1, and then scales and shifts
 * it.
 *
 * @param weight the scales
 * @param bias the shifts
 * @param epsilon what is added to the variance
 */
public record LayerNorm(Tensor weight, Tensor bias, @Fixed double epsilon) implements Layer {
  /** Returns a layer with an epsilon of 1e-5. */
  public static LayerNorm of(long width) {
    return of(width, 1e-5);
  }

  /** Returns a layer with scales of 1 and shifts of 0. */
  public static LayerNorm of(long width, double epsilon) {
    return new LayerNorm(ones(width), zeros(width), epsilon);
  }

  @Override
  public Tensor apply(Tensor x) {
    return Norms.layerNorm(x, weight, bias, epsilon);
  }
}
