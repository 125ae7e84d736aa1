package dev.balboa.nn;

/**
 * A rule that moves a {@linkplain dev.balboa.Trees tree} of parameters against their gradients. An
 * optimiser is immutable: all that changes is in the {@link OptimizerState}.
 *
 * {@snippet :
 * Optimizer adam = Adam.of(1e-3);
 * OptimizerState<Params> state = adam.init(params);
 * for (int i = 0; i < 1000; i++) {
 *   state = scope(state, s -> adam.update(s, grad(p -> loss(p), s.params())));
 * }
 * }
 */
public interface Optimizer {
  /**
   * Returns the state before the first update.
   *
   * @throws IllegalArgumentException if a parameter is not of floats
   */
  <P> OptimizerState<P> init(P params);

  /**
   * Returns the state after one more update.
   *
   * @throws IllegalArgumentException if the gradients differ from the parameters in structure or
   *     shape, or the state comes from another kind of optimiser
   */
  <P> OptimizerState<P> update(OptimizerState<P> state, P gradients);

  /**
   * Returns an optimiser that adds up so many gradients, and then makes one update with their mean.
   * Its state's step counts the gradients, and a schedule sees the updates.
   */
  default Optimizer accumulating(int count) {
    return new Accumulation(this, count);
  }
}
