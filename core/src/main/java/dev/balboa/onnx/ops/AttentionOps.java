package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.BOOL;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.matmul.Attention;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Attention, and rotary positions. */
final class AttentionOps {
  private AttentionOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "Attention" -> AttentionOps::attention;
      case Operators.SPELT_ATTENTION -> single(AttentionOps::spelt);
      case "RotaryEmbedding" -> single(AttentionOps::rotated);
      default -> null;
    };
  }

  /**
   * The keys come transposed. Where the products broadcast in ways that attention does not, they
   * run as written.
   */
  private static Tensor spelt(Call call) {
    Tensor query = call.x();
    Tensor keys = call.input(1);
    Tensor values = call.input(2);
    Tensor mask = call.has(3) ? call.input(3) : null;
    double scale = call.get("scale", Tensor.class).item();
    if (areHeadsAlike(query, keys, values)
        && Math.floorMod(ReductionOps.lineAxis(call), query.rank()) == query.rank() - 1
        && (mask == null || fitsScores(mask, query, keys))) {
      return Attention.apply(List.of(query, keys.matrixTranspose(), values), scale, null, mask);
    }
    Tensor scores = query.matmul(keys).mul(scale);
    Tensor shares =
        ReductionOps.alongLines(call, mask == null ? scores : scores.add(mask), Tensor::softmax);
    return (call.flag("guarded") ? where(shares.isNan(), 0, shares) : shares).matmul(values);
  }

  private static boolean areHeadsAlike(Tensor query, Tensor keys, Tensor values) {
    return query.rank() >= 3
        && Stream.of(keys, values)
            .allMatch(x ->
                x.shape().isFullyDefined()
                    && x.rank() == query.rank()
                    && x.shape()
                        .slice(0, x.rank() - 2)
                        .equals(query.shape().slice(0, x.rank() - 2)));
  }

  private static boolean fitsScores(Tensor mask, Tensor query, Tensor keys) {
    return mask.rank() <= query.rank()
        && mask.shape().isFullyDefined()
        && IntStream.rangeClosed(1, mask.rank())
            .allMatch(i ->
                mask.size(-i) == 1 || mask.size(-i) == (i == 1 ? keys : query).shape().size(-i));
  }

  /** Returns {@code [batch, head, position, depth]}. */
  private static Tensor heads(Call call, int input, String count) {
    Tensor x = Inputs.ranked(call.input(input), 3, 4);
    return x.rank() == 4 ? x : Shapes.runs(x, 2, call.axis(count)).swapAxes(1, 2);
  }

  private static Tensor likeInput(Call call, Tensor heads) {
    return call.x().rank() == 4 ? heads : heads.swapAxes(1, 2).flatten(2, 3);
  }

  private static Tensor afterPast(Call call, int past, Tensor present) {
    return call.has(past) ? concat(List.of(call.input(past), present), 2) : present;
  }

  private static List<Tensor> attention(Call call) {
    Tensor query = heads(call, 0, "q_num_heads");
    Tensor keys = afterPast(call, 4, heads(call, 1, "kv_num_heads"));
    Tensor values = afterPast(call, 5, heads(call, 2, "kv_num_heads"));
    double scale = call.real("scale", 1 / Math.sqrt((double) query.size(3)));
    Size offset =
        call.flag("is_causal") ? call.has(4) ? Size.of(call.input(4), 2) : Size.of(0) : null;
    Tensor bias = bias(call, keys);
    if (call.real("softcap", 0) == 0 && !call.wants(3)) {
      return List.of(
          likeInput(
              call,
              Attention.apply(
                  List.of(query, keys, values.cast(query.dtype())), scale, offset, bias)),
          keys,
          values);
    }
    long group = query.size(1) / keys.size(1);
    List<Tensor> stages =
        stages(
            call, query.matmul(keys.repeat(group, 1).matrixTranspose()).mul(scale), bias, offset);
    Tensor mixed = stages.getLast().matmul(values.repeat(group, 1)).cast(query.dtype());
    return List.of(
        likeInput(call, mixed), keys, values, stages.get(call.integer("qk_matmul_output_mode", 0)));
  }

  /** Returns the scores as they are first, then biased, then capped, and then as shares. */
  private static List<Tensor> stages(
      Call call, Tensor scores, @Nullable Tensor bias, @Nullable Size offset) {
    Tensor biased = bias == null ? scores : scores.add(bias);
    if (offset != null) {
      biased =
          where(
              Iota.along(scores, 3).le(Iota.along(scores, 2).add(offset.tensor())),
              biased,
              Double.NEGATIVE_INFINITY);
    }
    double cap = call.real("softcap", 0);
    Tensor capped = cap == 0 ? biased : biased.div(cap).tanh().mul(cap);
    return List.of(scores, biased, capped, capped.softmax(-1));
  }

  /** Returns what is added to the scores. A mask that is too short hides the last keys. */
  private static @Nullable Tensor bias(Call call, Tensor keys) {
    Tensor hidden = Scalars.of("Attention", keys.dtype(), Double.NEGATIVE_INFINITY);
    Tensor bias = null;
    if (call.has(3)) {
      Tensor mask = Inputs.ranked(call.input(3), 1);
      List<Size> widths = new ArrayList<>(Collections.nCopies(2 * mask.rank() - 1, Size.of(0)));
      widths.add(
          call.isSince(24) ? Size.of(keys, 2).minus(Size.of(mask, mask.rank() - 1)) : Size.of(0));
      bias =
          Shapes.padded(
              mask.dtype() == BOOL ? where(mask, 0, hidden) : mask.cast(keys.dtype()),
              widths,
              hidden);
    }
    if (call.has(6)) {
      bias =
          where(
              Iota.of(Size.of(keys, 2)).lt(Shapes.along(call.input(6), 0, 4)),
              bias == null ? Scalars.zero(keys.dtype()) : bias,
              hidden);
    }
    return bias;
  }

  private static Tensor rotated(Call call) {
    Tensor x = heads(call, 0, "num_heads");
    long width = call.flag("rotary_embedding_dim") ? call.axis("rotary_embedding_dim") : x.size(3);
    boolean interleaves = call.flag("interleaved");
    Tensor first =
        Shapes.slice(x, 3, interleaves ? Index.slice(0, width, 2) : Index.slice(0, width / 2));
    Tensor second =
        Shapes.slice(x, 3, interleaves ? Index.slice(1, width, 2) : Index.slice(width / 2, width));
    Tensor cos = angles(call, 1, width / 2);
    Tensor sin = angles(call, 2, width / 2);
    List<Tensor> halves =
        List.of(first.mul(cos).sub(second.mul(sin)), first.mul(sin).add(second.mul(cos)));
    Tensor turned = interleaves ? stack(halves, 4).flatten(3, 4) : concat(halves, 3);
    return likeInput(
        call,
        width == x.size(3)
            ? turned
            : concat(List.of(turned, Shapes.slice(x, 3, Index.sliceFrom(width))), 3));
  }

  private static Tensor angles(Call call, int cache, long count) {
    Tensor rows = call.has(3) ? call.input(cache).take(call.input(3), 0) : call.input(cache);
    return Shapes.slice(rows, 2, Index.sliceTo(count)).expandDims(1);
  }
}
