package dev.balboa.internal.ops.reduction;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.whileLoop;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.indexing.Subscript;
import dev.balboa.internal.tensor.Size;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** Running totals and products by an associative function of whole tensors, in log n calls. */
public final class Associative {
  private Associative() {}

  /**
   * Returns the running totals along an axis. Each pass doubles the span that an element covers.
   */
  public static Tensor running(Tensor x, int axis, BinaryOperator<Tensor> combine) {
    if (x.shape().size(axis) < 0) {
      return runningInLoop(x, axis, combine);
    }
    Tensor totals = x;
    for (long span = 1; span < x.size(axis); span *= 2) {
      Tensor done = Subscript.along(totals, axis, Index.sliceTo(span));
      Tensor earlier = Subscript.along(totals, axis, Index.sliceTo(-span));
      Tensor later = Subscript.along(totals, axis, Index.sliceFrom(span));
      totals = scope(() -> concat(List.of(done, combine.apply(earlier, later)), axis));
    }
    return totals;
  }

  private record Pass(Tensor totals, Tensor span) {}

  private static Tensor runningInLoop(Tensor x, int axis, BinaryOperator<Tensor> combine) {
    Tensor places = Iota.along(x, axis);
    Tensor length = Size.of(x, axis).tensor();
    UnaryOperator<Pass> doubled =
        now -> {
          Tensor earlier = now.totals().take(places.flatten().sub(now.span()).maximum(0), axis);
          Tensor totals =
              where(places.ge(now.span()), combine.apply(earlier, now.totals()), now.totals());
          return new Pass(totals.reshape(x.shapeTensor()), now.span().mul(2));
        };
    return whileLoop(now -> now.span().lt(length), doubled, new Pass(x, tensor(1L))).totals();
  }

  /** Returns the product along the last axis, which it keeps. */
  static Tensor product(Tensor x) {
    int last = x.rank() - 1;
    long length = x.shape().size(last);
    if (length <= 0) {
      long[][] widths = new long[x.rank()][2];
      widths[last][0] = 1;
      return running(x.pad(widths, 1), last, Tensor::mul).get("..., -1:");
    } else if (length == 1) {
      return x;
    }
    Tensor pairs =
        Subscript.along(x, last, Index.sliceTo(length / 2))
            .mul(Subscript.along(x, last, Index.slice(length / 2, length / 2 * 2)));
    return length % 2 == 0 ? product(pairs) : product(pairs).mul(x.get("..., -1:"));
  }
}
