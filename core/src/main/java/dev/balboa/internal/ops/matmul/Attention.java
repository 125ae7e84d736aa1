package dev.balboa.internal.ops.matmul;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.BOOL;

import dev.balboa.Balboa;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.matmul.AttentionKernel;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Shortcut;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Scaled dot-product attention, as two matrix products around a masked softmax. The inputs are the
 * query, the key and the value, of one type; then the int64 offset if it is causal; and then the
 * mask, if there is one.
 *
 * @param group how many query heads share each head of keys
 * @param scale the factor of the scores, or null for one over the root of the depth
 * @param isCausal whether a query sees only the keys up to its own position and the offset
 */
public record Attention(long group, @Nullable Double scale, boolean isCausal)
    implements Composite.Simple, Shortcut {
  /** Fewer queries, as in decoding, have few scores, and their products wait on memory. */
  private static final int FEWEST_BLOCKED = 8;

  private static final String OP = "attention";

  /** Checks the operands and calls the op. */
  public static Tensor apply(
      List<Tensor> queryKeyValue,
      @Nullable Double scale,
      @Nullable Size causalOffset,
      @Nullable Tensor mask) {
    List<Tensor> inputs = new ArrayList<>(queryKeyValue);
    long group = checkedGroup(inputs.get(0), inputs.get(1), inputs.get(2));
    Attention op = new Attention(group, scale, causalOffset != null);
    if (causalOffset != null) {
      inputs.add(causalOffset.tensor());
    }
    if (mask != null) {
      inputs.add(checkedMask(mask, op.scoresShape(inputs.get(0), inputs.get(1))));
    }
    return op.call(inputs.toArray(Tensor[]::new));
  }

  @Override
  public String name() {
    return OP;
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    long[] sizes = scoresShape(inputs[0], inputs[1]).toArray();
    sizes[sizes.length - 1] = inputs[2].shape().size(-1);
    return new Spec(inputs[0].dtype(), Shape.of(sizes));
  }

  @Override
  public boolean suits(Tensor[] inputs) {
    long queries = inputs[0].shape().size(-2);
    return (queries < 0 || queries >= FEWEST_BLOCKED)
        && Stream.of(inputs)
            .allMatch(input -> LongStream.of(input.shape().toArray()).noneMatch(size -> size == 0));
  }

  @Override
  public Dense[] tryRun(Dense[] inputs, Spec[] results) {
    Dense result = Dense.allocate(results[0]);
    try (Workspace work = new Workspace()) {
      kernel(work, inputs).forward(work.target(result));
    }
    return new Dense[] {result};
  }

  /** Returns the kernel for some values, which lasts as long as the workspace. */
  AttentionKernel kernel(Workspace work, Dense[] inputs) {
    Shape scores = scoresShape(inputs[0], inputs[1]);
    Tensor mask = mask(inputs);
    if (mask != null) {
      checkedMask(mask, scores); // A trace may not have known the sizes.
    }
    checkedGroup(inputs[0], inputs[1], inputs[2]);
    long keys = scores.size(-1);
    AttentionKernel.Settings settings =
        new AttentionKernel.Settings(
            group,
            scale != null ? scale : 1 / Math.sqrt((double) inputs[0].size(-1)),
            isCausal ? Math.clamp(inputs[3].bitsAt(0), -scores.size(-2), keys) : keys);
    Dense usable =
        mask == null || mask.dtype() == BOOL ? (Dense) mask : (Dense) mask.cast(inputs[0].dtype());
    return new AttentionKernel(
        work, settings, scores, List.of(inputs[0], inputs[1], inputs[2]), usable);
  }

  @Override
  public boolean hasGradient() {
    return true;
  }

  @Override
  public boolean isExported() {
    return true;
  }

  @Override
  public @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    Tensor g = Objects.requireNonNull(upstream[0]);
    if (mask(inputs) != null && wanted[inputs.length - 1]) {
      return pulledBack(inputs, g);
    }
    return Arrays.copyOf(new AttentionGradient(this).callAll(inputs, results[0], g), inputs.length);
  }

  /** Returns the gradient of each float input, by differentiating the calls. */
  @Nullable Tensor[] pulledBack(Tensor[] inputs, Tensor upstream) {
    int[] floats =
        IntStream.range(0, inputs.length).filter(i -> inputs[i].dtype().isFloating()).toArray();
    Function<List<Tensor>, Tensor> ofFloats =
        given -> {
          Tensor[] all = Arrays.copyOf(inputs, inputs.length, Tensor[].class);
          IntStream.range(0, floats.length).forEach(i -> all[floats[i]] = given.get(i));
          return expand(all);
        };
    List<Tensor> found =
        Balboa.vjp(ofFloats, IntStream.of(floats).mapToObj(i -> inputs[i]).toList())
            .pullback()
            .apply(upstream);
    @Nullable Tensor[] gradients = new Tensor[inputs.length];
    IntStream.range(0, floats.length).forEach(i -> gradients[floats[i]] = found.get(i));
    return gradients;
  }

  @Override
  public Tensor expand(Tensor[] inputs) {
    Tensor scores = scores(inputs);
    Tensor visible = causalMask(inputs);
    Tensor mask = mask(inputs);
    if (mask != null) {
      if (mask.dtype() != BOOL) {
        Tensor bias = mask.cast(scores.dtype());
        scores = scores.add(bias);
        mask = bias.ne(Double.NEGATIVE_INFINITY);
      }
      visible = visible == null ? mask : visible.logicalAnd(mask);
    }
    if (visible == null) {
      return mix(scores, inputs);
    }
    // The softmax of nothing but -inf is NaN, and so is its gradient. Such a row gets scores of 0.
    Tensor seesAny = visible.any(keepDims(-1));
    Tensor hidden =
        where(
            seesAny,
            Scalars.of(OP, scores.dtype(), Double.NEGATIVE_INFINITY),
            Scalars.ofBits(scores.dtype(), 0));
    return where(seesAny, mix(where(visible, scores, hidden), inputs), 0);
  }

  /** Returns the scaled products of the queries and the keys. */
  public Tensor scores(Tensor[] inputs) {
    return byHeads(scaled(inputs[0]), inputs[1].swapAxes(-1, -2));
  }

  /** Returns the values, weighted by the softmax of some scores. */
  public Tensor mix(Tensor scores, Tensor[] inputs) {
    return byHeads(scores.softmax(-1), inputs[2]);
  }

  /** Returns the user's mask, if there is one. */
  public @Nullable Tensor mask(Tensor[] inputs) {
    return inputs.length > (isCausal ? 4 : 3) ? inputs[inputs.length - 1] : null;
  }

  /** Returns the keys that lie early enough for each query, if it is causal. */
  public @Nullable Tensor causalMask(Tensor[] inputs) {
    if (!isCausal) {
      return null;
    }
    Tensor queries = Iota.along(inputs[0], inputs[0].rank() - 2);
    Tensor keys = Iota.of(Size.of(inputs[1], inputs[1].rank() - 2));
    return keys.sub(inputs[3]).le(queries);
  }

  private Tensor scaled(Tensor query) {
    if (scale != null) {
      return query.mul(scale);
    }
    Size depth = Size.of(query, query.rank() - 1);
    return depth.isKnown()
        ? query.mul(1 / Math.sqrt((double) depth.value()))
        : query.div(depth.tensor().cast(query.dtype()).sqrt());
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

  private Shape scoresShape(Tensor query, Tensor key) {
    int batchAxes = query.rank() - (group == 1 ? 2 : 3);
    Shape q = query.shape();
    return Axes.broadcast(OP, q.slice(0, batchAxes), key.shape().slice(0, batchAxes), query, key)
        .concatenateWith(q.slice(batchAxes, q.rank() - 1))
        .append(key.shape().size(-2));
  }

  private static Tensor checkedMask(Tensor mask, Shape scores) {
    boolean fits = Dispatch.usable(OP, mask).rank() <= scores.rank();
    for (int back = 1; fits && back <= mask.rank(); back++) {
      long size = mask.shape().size(-back);
      fits = size == 1 || agree(size, scores.size(-back));
    }
    if (!fits) {
      throw new InvalidShapeException(
          "%s: the mask %s must broadcast to the scores %s, which are [batch..., heads, queries, keys]."
              .formatted(OP, mask.shape(), scores));
    }
    return mask.rank() == 0 ? mask.expandDims(0) : mask;
  }

  /** Returns whether two sizes are the same, or may be. */
  private static boolean agree(long first, long second) {
    return first == second || first < 0 || second < 0;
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
