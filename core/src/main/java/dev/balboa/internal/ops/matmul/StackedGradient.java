package dev.balboa.internal.ops.matmul;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.reduction.SumTo;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The gradient of a matrix that a batched product broadcast: a stack of products, summed over the
 * broadcast axes. Where that stack would be the largest tensor in play, those axes join the inner
 * one instead, so that one product does the sum.
 */
final class StackedGradient {
  private StackedGradient() {}

  /** Returns {@code left} times {@code right}, summed to the shape of an operand. */
  static Tensor of(Matmul op, Tensor left, Tensor right, Tensor operand) {
    int rank = Math.max(left.rank(), right.rank());
    Tensor a = withRank(left, rank);
    Tensor b = withRank(right, rank);
    Shape target = withRank(operand, rank).shape();
    List<Integer> summed =
        IntStream.range(0, rank - 2)
            .filter(axis -> target.size(axis) == 1 && a.shape().size(axis) > 1)
            .boxed()
            .toList();
    if (summed.isEmpty() || !isWorthJoining(a.shape(), b.shape())) {
      return SumTo.apply(op.call(left, right), operand.shapeTensor());
    }
    Tensor rows = joined(a, summed);
    Tensor columns = joined(b.swapAxes(-1, -2), summed).swapAxes(-1, -2);
    return SumTo.apply(op.call(rows, columns), operand.shapeTensor());
  }

  /** Joining copies both operands. */
  private static boolean isWorthJoining(Shape a, Shape b) {
    return a.isFullyDefined()
        && b.isFullyDefined()
        && a.size(-2) * b.size(-1) > (a.size(-2) + b.size(-1)) * a.size(-1);
  }

  private static Tensor withRank(Tensor x, int rank) {
    Tensor result = x;
    while (result.rank() < rank) {
      result = result.expandDims(0);
    }
    return result;
  }

  /** Moves some batch axes into the last one, and leaves axes of size 1 in their places. */
  private static Tensor joined(Tensor x, List<Integer> axes) {
    int last = x.rank() - 1;
    List<Integer> order = new ArrayList<>(IntStream.range(0, last).boxed().toList());
    order.removeAll(axes);
    order.addAll(axes);
    order.add(last);
    List<Size> sizes = Sizes.of(x);
    for (int axis : axes) {
      sizes.set(last, sizes.get(last).times(sizes.set(axis, Size.of(1))));
    }
    return Reshape.to(new Permute(order).call(x), sizes);
  }
}
