package dev.balboa.nn;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.where;
import static dev.balboa.nn.Arguments.agree;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Scaled dot-product attention, as two matrix products around a masked softmax. */
final class Attention {
  private static final String OP = "attention";

  /** How many query heads share each head of keys. */
  private final long group;

  private final AttentionOptions options;

  private Attention(long group, AttentionOptions options) {
    this.group = group;
    this.options = options;
  }

  static Tensor apply(Tensor query, Tensor key, Tensor value, AttentionOptions options) {
    DType type = Arguments.floatType(OP, query, key, value);
    DType working = Types.working(type);
    return new Attention(checkedGroup(query, key, value), options)
        .attend(query.cast(working), key.cast(working), value.cast(working))
        .cast(type);
  }

  private Tensor attend(Tensor query, Tensor key, Tensor value) {
    Tensor scores = byHeads(scaled(query), key.swapAxes(-1, -2));
    Tensor visible = causalMask(scores);
    if (options.mask != null) {
      Tensor mask = checkedMask(options.mask, scores);
      if (mask.dtype() != DType.BOOL) {
        Tensor bias = mask.cast(scores.dtype());
        scores = scores.add(bias);
        mask = bias.ne(Double.NEGATIVE_INFINITY);
      }
      visible = visible == null ? mask : visible.logicalAnd(mask);
    }
    if (visible == null) {
      return byHeads(scores.softmax(-1), value);
    }
    // The softmax of nothing but -inf is NaN, and so is its gradient. Such a row gets scores of 0.
    Tensor seesAny = visible.any(keepDims(-1));
    Tensor hidden = where(seesAny, Double.NEGATIVE_INFINITY, 0.0).cast(scores.dtype());
    return where(seesAny, byHeads(where(visible, scores, hidden).softmax(-1), value), 0);
  }

  private Tensor scaled(Tensor query) {
    return options.scale != null
        ? query.mul(options.scale)
        : query.div(Size.of(query, query.rank() - 1).tensor().cast(query.dtype()).sqrt());
  }

  /** Multiplies, with the rows of a group's heads stacked so that what they share is read once. */
  private Tensor byHeads(Tensor rows, Tensor shared) {
    if (group == 1) {
      return rows.matmul(shared);
    }
    int heads = rows.rank() - 3;
    List<Size> sizes = Sizes.of(rows);
    List<Size> stacked = new ArrayList<>(sizes);
    stacked.set(heads, Size.of(rows.size(heads) / group));
    stacked.set(heads + 1, sizes.get(heads + 1).times(Size.of(group)));
    Tensor product = Reshape.to(rows, stacked).matmul(shared);
    List<Size> apart = Sizes.of(product);
    apart.set(heads, sizes.get(heads));
    apart.set(heads + 1, sizes.get(heads + 1));
    return Reshape.to(product, apart);
  }

  private @Nullable Tensor causalMask(Tensor scores) {
    if (options.causalOffset == null) {
      return null;
    }
    Tensor queries = arange(Size.of(scores, scores.rank() - 2).tensor());
    Tensor keys = arange(Size.of(scores, scores.rank() - 1).tensor());
    return keys.sub(queries.expandDims(1)).le(options.causalOffset.tensor());
  }

  private static Tensor checkedMask(Tensor mask, Tensor scores) {
    boolean fits = Dispatch.usable(OP, mask).rank() <= scores.rank();
    for (int back = 1; fits && back <= mask.rank(); back++) {
      long size = mask.shape().size(-back);
      fits = size == 1 || agree(size, scores.shape().size(-back));
    }
    if (!fits) {
      throw new InvalidShapeException(
          "%s: the mask %s must broadcast to the scores %s, which are [batch..., heads, queries, keys]."
              .formatted(OP, mask.shape(), scores.shape()));
    }
    return mask.rank() == 0 ? mask.expandDims(0) : mask;
  }

  private static long checkedGroup(Tensor query, Tensor key, Tensor value) {
    Shape q = query.shape();
    Shape k = key.shape();
    Shape v = value.shape();
    int rank = q.rank();
    if (rank < 2
        || k.rank() != rank
        || v.rank() != rank
        || !agree(q.size(-1), k.size(-1))
        || !k.slice(0, rank - 1).isCompatibleWith(v.slice(0, rank - 1))) {
      throw refusal(
          q, k, v, "they must be [..., queries, depth], [..., keys, depth] and [..., keys, width]");
    }
    if (rank == 2) {
      return 1;
    }
    Axes.broadcast(OP, q.slice(0, rank - 3), k.slice(0, rank - 3), query, key);
    if (agree(q.size(-3), k.size(-3))) {
      return 1;
    } else if (q.size(-3) == 0 || k.size(-3) == 0 || q.size(-3) % k.size(-3) != 0) {
      throw refusal(
          q, k, v, "on axis -3, the query's heads must be a multiple of the key's and value's");
    }
    return q.size(-3) / k.size(-3);
  }

  private static InvalidShapeException refusal(Shape query, Shape key, Shape value, String reason) {
    return new InvalidShapeException(
        "%s: cannot take the query %s, key %s and value %s: %s."
            .formatted(OP, query, key, value, reason));
  }
}
