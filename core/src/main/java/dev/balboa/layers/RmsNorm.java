package dev.balboa.layers;

import static dev.balboa.Balboa.ones;

import dev.balboa.Fixed;
import dev.balboa.Tensor;
import dev.balboa.nn.Norms;

/**
 * Divides each row along the last axis by its root mean square, and then scales it.
 *
 * @param weight the scales
 * @param epsilon what is added to the mean square
 */
public record RmsNorm(Tensor weight, @Fixed double epsilon) implements Layer {
  /** Returns a layer with an epsilon of 1e-5. */
  public static RmsNorm of(long width) {
    return of(width, 1e-5);
  }

  /** Returns a layer with scales of 1. */
  public static RmsNorm of(long width, double epsilon) {
    return new RmsNorm(ones(width), epsilon);
  }

  @Override
  public Tensor apply(Tensor x) {
    return Norms.rmsNorm(x, weight, epsilon);
  }
}
