package dev.balboa.internal.tensor;

import dev.balboa.Tensor;

/**
 * An op whose kernel takes longer to set up than small tensors take to compute. A compiled loop
 * makes its simpler calls instead, which it sets up once.
 */
public interface Decomposable extends Op {
  /** Returns whether the calls are the quicker way in a loop, for inputs whose shapes are known. */
  boolean decomposes(Tensor[] inputs);

  /** Computes the one result in ordinary tensor calls. */
  Tensor decomposed(Tensor[] inputs);
}
