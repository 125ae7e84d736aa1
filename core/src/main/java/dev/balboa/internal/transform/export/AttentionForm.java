package dev.balboa.internal.transform.export;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.BOOL;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.matmul.Attention;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.transform.trace.BodyRecorder;
import org.jspecify.annotations.Nullable;

/**
 * Attention as converters know it: a product, a mask that is added, a softmax and a product.
 *
 * @param op the call
 */
public record AttentionForm(Attention op) {
  /** A larger causal mask is computed by the graph, since every layer would store its own. */
  private static final long LARGEST_STORED_MASK = 1 << 14;

  /** Makes the calls, on the inputs of the op. */
  public Tensor apply(Tensor[] inputs) {
    Tensor scores = op.scores(inputs);
    Tensor visible = causalMask(inputs, scores);
    Tensor mask = op.mask(inputs);
    if (mask != null && mask.dtype() != BOOL) {
      return withBias(inputs, scores, mask.cast(scores.dtype()), visible);
    } else if (mask != null) {
      visible = visible == null ? mask : visible.logicalAnd(mask);
    }
    if (visible == null) {
      return op.mix(scores, inputs);
    }
    // A finite bias keeps NaN out of a row that sees no key. That row is then set to 0.
    Tensor bias =
        where(visible, scalar(scores, 0), scalar(scores, -scores.dtype().finfo().max() / 4));
    Tensor mixed = op.mix(scores.add(bias), inputs);
    boolean seesFirstKey =
        mask == null && inputs[3] instanceof Dense offset && offset.getLong() >= 0;
    return seesFirstKey ? mixed : onlyWhere(visible.any(keepDims(-1)), mixed);
  }

  private Tensor withBias(Tensor[] inputs, Tensor scores, Tensor mask, @Nullable Tensor visible) {
    Tensor hidden = scalar(scores, Double.NEGATIVE_INFINITY);
    Tensor bias = visible == null ? mask : where(visible, mask, hidden);
    Tensor seesAny = bias.gt(hidden).any(keepDims(-1));
    Tensor floor = where(seesAny, hidden, scalar(scores, 0));
    return onlyWhere(seesAny, op.mix(scores.add(bias.maximum(floor)), inputs));
  }

  private @Nullable Tensor causalMask(Tensor[] inputs, Tensor scores) {
    long elements = scores.shape().slice(scores.rank() - 2, scores.rank()).numElements();
    if (!op.isCausal() || elements <= LARGEST_STORED_MASK) {
      return op.causalMask(inputs);
    }
    Tensor[] symbolic = inputs.clone();
    symbolic[3] = BodyRecorder.innermost().lift(inputs[3]);
    return op.causalMask(symbolic);
  }

  private static Tensor onlyWhere(Tensor seesAny, Tensor mixed) {
    boolean isEverywhere = seesAny instanceof Dense && seesAny.all().getBoolean();
    return isEverywhere ? mixed : mixed.mul(seesAny.cast(mixed.dtype()));
  }

  private static Tensor scalar(Tensor like, double value) {
    return Scalars.of("attention", like.dtype(), value);
  }
}
