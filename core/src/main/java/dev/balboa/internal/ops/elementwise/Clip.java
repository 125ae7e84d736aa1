package dev.balboa.internal.ops.elementwise;

import dev.balboa.Tensor;

/** Keeps elements between two bounds, in one pass. If the bounds cross, the upper one holds. */
public final class Clip {
  private static final Fused BY_TENSORS = new Fused("clip", x -> x[0].maximum(x[1]).minimum(x[2]));
  private static final Fused BY_SCALARS =
      new Fused("clip", x -> Binary.inTypeOf(x[0], x[0].maximum(x[1]).minimum(x[2])));

  private Clip() {}

  /** Takes bounds that broadcast against the tensor. */
  public static Tensor apply(Tensor x, Tensor low, Tensor high) {
    return BY_TENSORS.apply(x, low, high);
  }

  /** Takes weak scalars. */
  public static Tensor apply(Tensor x, long low, long high) {
    return BY_SCALARS.apply(x, BinaryOps.MAXIMUM.weak(x, low), BinaryOps.MINIMUM.weak(x, high));
  }

  /** Takes weak scalars. */
  public static Tensor apply(Tensor x, double low, double high) {
    return BY_SCALARS.apply(x, BinaryOps.MAXIMUM.weak(x, low), BinaryOps.MINIMUM.weak(x, high));
  }
}
