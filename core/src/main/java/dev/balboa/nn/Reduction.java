package dev.balboa.nn;

import dev.balboa.Tensor;

/** How the losses of a batch are combined. */
public enum Reduction {
  /** Into their mean, which is NaN for an empty batch. */
  MEAN,
  /** Into their sum. */
  SUM,
  /** Not at all, so that the caller can weight or mask them. */
  NONE;

  Tensor apply(Tensor losses) {
    return switch (this) {
      case MEAN -> losses.mean();
      case SUM -> losses.sum();
      case NONE -> losses;
    };
  }
}
