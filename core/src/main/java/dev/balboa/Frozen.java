package dev.balboa;

import dev.balboa.internal.tensor.tree.FrozenTree;

/**
 * A model of which some parts count as {@linkplain Fixed fixed}. As a tree it has the model's
 * paths, but only the other tensors. So the frozen ones get no gradient, no moments and no decay.
 * {@code Layers.freeze} makes one.
 *
 * @param <M> the model's tree
 */
public sealed interface Frozen<M> permits FrozenTree {
  /** Returns the whole model. */
  M model();
}
