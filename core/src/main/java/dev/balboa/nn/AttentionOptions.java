package dev.balboa.nn;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import org.jspecify.annotations.Nullable;

/**
 * Which keys each query sees, and how scores are scaled. Options are immutable: each method returns
 * a changed copy.
 *
 * {@snippet :
 * Nn.attention(q, k, v, AttentionOptions.defaults().causal(position).mask(notPadding))
 * }
 */
public final class AttentionOptions {
  final @Nullable Tensor mask;
  final @Nullable Size causalOffset;
  final @Nullable Double scale;

  private AttentionOptions(
      @Nullable Tensor mask, @Nullable Size causalOffset, @Nullable Double scale) {
    this.mask = mask;
    this.causalOffset = causalOffset;
    this.scale = scale;
  }

  /** Returns options under which every query sees every key. */
  public static AttentionOptions defaults() {
    return new AttentionOptions(null, null, null);
  }

  /**
   * Sets a mask that broadcasts to {@code [batch..., heads, queries, keys]}. A bool mask is true
   * where a query may see a key. A float mask is added to the scaled scores, and hides a key with
   * -inf.
   */
  public AttentionOptions mask(Tensor mask) {
    if (Dispatch.usable("mask", mask).dtype().isInteger()) {
      throw new IllegalArgumentException(
          "mask: %s is neither bool nor float. Cast it to BOOL if 1 marks the keys to see."
              .formatted(Spec.of(mask)));
    }
    return new AttentionOptions(mask, causalOffset, scale);
  }

  /** Lets query {@code i} see only the keys up to {@code i}. */
  public AttentionOptions causal() {
    return causal(0);
  }

  /**
   * Lets query {@code i} see only the keys up to {@code i + offset}. With a cache of keys, the
   * offset is the position of the first query.
   */
  public AttentionOptions causal(long offset) {
    // So far back no key is seen, and a position less the offset cannot overflow.
    return new AttentionOptions(mask, Size.of(Math.max(offset, Long.MIN_VALUE / 2)), scale);
  }

  /** As {@link #causal(long)}, for an integer scalar, so that one trace serves every position. */
  public AttentionOptions causal(Tensor offset) {
    if (!Dispatch.usable("causal", offset).dtype().isInteger() || offset.rank() != 0) {
      throw new IllegalArgumentException(
          "causal: the offset must be an integer scalar, not " + Spec.of(offset) + ".");
    }
    return new AttentionOptions(mask, Size.of(offset.cast(DType.INT64)), scale);
  }

  /** Sets the factor of the scores, which is otherwise {@code 1 / sqrt(depth)}. */
  public AttentionOptions scale(double scale) {
    return new AttentionOptions(mask, causalOffset, Arguments.finite("scale", "factor", scale));
  }

  @Override
  public String toString() {
    return "AttentionOptions[mask=%s, causal=%s, scale=%s]"
        .formatted(mask == null ? null : Spec.of(mask), causalOffset != null, scale);
  }
}
