package dev.balboa.layers;

/**
 * What dropout and batch norm do. {@link Layers#training} and {@link Layers#inference} set every
 * component of this type in a model.
 */
public enum Mode {
  /**
   * Dropout draws, and batch norm uses each batch's statistics and updates its own. A new layer is
   * in this mode.
   */
  TRAINING,
  /** Nothing is drawn or changed. */
  INFERENCE
}
