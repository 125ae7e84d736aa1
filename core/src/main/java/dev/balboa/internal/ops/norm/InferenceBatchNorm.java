package dev.balboa.internal.ops.norm;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Spec;

/**
 * Batch normalisation by given statistics. The inputs are x, and the vectors of its channels'
 * scale, offset, mean and variance, all of one type.
 *
 * @param epsilon what is added to the variance
 */
public record InferenceBatchNorm(double epsilon) implements Composite.Simple {
  @Override
  public String name() {
    return "batchNorm";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return Spec.of(inputs[0]);
  }

  @Override
  public Tensor expand(Tensor[] inputs) {
    Tensor gain = inputs[1].div(inputs[4].add(epsilon).sqrt());
    return new BatchNorm().call(inputs[0], inputs[3], gain, inputs[2]);
  }
}
