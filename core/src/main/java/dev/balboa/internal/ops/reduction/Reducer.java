package dev.balboa.internal.ops.reduction;

import static dev.balboa.Balboa.where;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.ReductionKernels;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.tensor.Types;

/** A way to combine the elements along some axes: what {@link Reduce} does with them. */
public enum Reducer {
  /** The sum. */
  SUM(ReductionKernels.SUM),
  /** The mean, whose type is float32 or float64. */
  MEAN(ReductionKernels.MEAN),
  /** The product. */
  PRODUCT(ReductionKernels.PRODUCT),
  /** Whether any of some truth values holds. */
  ANY(ReductionKernels.MAX),
  /** Whether all of some truth values hold. */
  ALL(ReductionKernels.MIN),
  /** The largest element. */
  MAX(ReductionKernels.MAX),
  /** The largest element, or the type's lowest value if there is none. */
  MAX_OR_LOWEST(ReductionKernels.MAX),
  /** The smallest element. */
  MIN(ReductionKernels.MIN),
  /** The smallest element, or the type's highest value if there is none. */
  MIN_OR_HIGHEST(ReductionKernels.MIN);

  private final ReductionKernels kernels;

  Reducer(ReductionKernels kernels) {
    this.kernels = kernels;
  }

  /** Returns its kernels. */
  public ReductionKernels kernels() {
    return kernels;
  }

  /** Returns whether it adds the elements up. */
  public boolean adds() {
    return this == SUM || this == MEAN;
  }

  /** Returns whether an empty axis has no result. */
  public boolean needsElements() {
    return this == MAX || this == MIN;
  }

  /** Returns the gradient of x, given the upstream gradient and the result with their axes kept. */
  Tensor gradient(Tensor upstream, Tensor x, Tensor y, boolean[] axes) {
    return switch (this) {
      case SUM -> toEach(upstream, x);
      case MEAN -> toEach(upstream.div(Reduce.count(x, axes).tensor()), x);
      case PRODUCT -> ChainRule.times(upstream, productOfOthers(x, axes));
      case ANY, ALL, MAX, MAX_OR_LOWEST, MIN, MIN_OR_HIGHEST ->
          shareAmongTies(upstream, x, y, axes);
    };
  }

  private static Tensor toEach(Tensor share, Tensor x) {
    return Broadcast.to(share.cast(x.dtype()), x.shapeTensor());
  }

  private static Tensor productOfOthers(Tensor x, boolean[] axes) {
    Tensor others = Cumulative.productOfOthers(Reduce.asLastAxis(x, axes));
    Permute moved = Reduce.movingLast(axes);
    return moved.inverse().call(Reshape.to(others, moved.call(x).shapeTensor()));
  }

  private static Tensor shareAmongTies(Tensor upstream, Tensor x, Tensor y, boolean[] axes) {
    Tensor winners = x.eq(y).logicalOr(x.isNan());
    Tensor count = Reduce.sum(winners, axes, true).cast(Types.working(x.dtype()));
    return where(winners, upstream.div(count).cast(x.dtype()), 0);
  }
}
