package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.loaders.Arity.takingAll;
import static dev.balboa.tensorflow.nodes.Operation.binary;
import static dev.balboa.tensorflow.nodes.Operation.unary;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Order;
import dev.balboa.Side;
import dev.balboa.Tensor;
import dev.balboa.Unique;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.NonZero;
import dev.balboa.internal.ops.sorting.SearchSorted;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The ops that rank, search and compare sets of elements. */
final class SortingLoaders {
  private SortingLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      // Where "sorted" is false any order will do, so the attribute changes nothing.
      case "TopK" ->
          node -> {
            Size k = Size.of(node.integer("k"));
            return takingAll(node, 1, in -> topK(in.get(0), k, INT32));
          };
      case "TopKV2" ->
          node -> {
            DType type = node.type("index_type", INT32);
            return takingAll(node, 2, in -> topK(in.get(0), Inputs.size(in.get(1)), type));
          };
      case "InTopK" ->
          node -> {
            long k = node.integer("k");
            return binary((scores, targets) -> inTopK(scores, targets, tensor(k)));
          };
      case "InTopKV2" ->
          node -> taking(node, 3, in -> inTopK(in.get(0), in.get(1), Inputs.single(in.get(2))));
      case "NthElement" -> node -> nthElement(node);
      case "LowerBound" -> node -> bound(node, false);
      case "UpperBound" -> node -> bound(node, true);
      case "Bucketize" -> node -> bucketize(node);
      case "Unique", "UniqueV2" -> node -> unique(node, 2);
      case "UniqueWithCounts", "UniqueWithCountsV2" -> node -> unique(node, 3);
      case "ListDiff" -> node -> listDiff(node);
      default -> null;
    };
  }

  private static List<Tensor> topK(Tensor x, Size k, DType indexType) {
    Tensor indices =
        DynamicSlice.along(x.argsort(-1, Order.DESCENDING), x.rank() - 1, Size.of(0), k);
    return List.of(x.takeAlongAxis(indices, -1), indices.cast(indexType));
  }

  /** Ties all count as inside. A bad target, or a score that is not finite, gives false. */
  private static Tensor inTopK(Tensor scores, Tensor targets, Tensor k) {
    Spec onePerRow = new Spec(targets.dtype(), Inputs.ranked(scores, 2, 2).shape().slice(0, 1));
    Tensor isTarget =
        EnsureShape.to("InTopK", "the targets", targets, onePerRow)
            .expandDims(1)
            .eq(Iota.along(scores, 1));
    Tensor own = where(isTarget, scores, 0).sum(Balboa.keepDims(1));
    return scores
        .gt(own)
        .sum(1)
        .lt(k)
        .logicalAnd(isTarget.any(1))
        .logicalAnd(scores.isFinite().all(1));
  }

  private static Operation nthElement(NodeView node) {
    Order order = node.bool("reverse", false) ? Order.DESCENDING : Order.ASCENDING;
    return binary((x, n) ->
        x.sort(-1, order)
            .take(FlatAxes.positions("NthElement", Inputs.single(n), Size.of(x, -1)), -1));
  }

  private static Operation bound(NodeView node, boolean afterEquals) {
    String op = node.op();
    DType type = node.type("out_type", INT32);
    return binary((sorted, values) -> {
      Tensor sameLines =
          Size.of(Inputs.ranked(sorted, 2, 2), 0)
              .tensor()
              .eq(Size.of(Inputs.ranked(values, 2, 2), 0).tensor());
      Tensor keys =
          RuntimeCheck.that(
              op,
              sameLines,
              "both operands must have the same number of rows",
              values.cast(sorted.dtype()));
      return new SearchSorted(afterEquals).call(sorted, keys).cast(type);
    });
  }

  private static Operation bucketize(NodeView node) {
    float[] edges = node.reals("boundaries");
    if (IntStream.range(1, edges.length).anyMatch(i -> edges[i] < edges[i - 1])) {
      throw node.unsupported("boundaries");
    }
    return unary(x ->
        tensor(edges).searchSorted(x.cast(FLOAT32.promote(x.dtype())), Side.RIGHT).cast(INT32));
  }

  /** Unlike NumPy's, the distinct elements come in the order of their first occurrence. */
  private static Operation unique(NodeView node, int outputs) {
    String op = node.op();
    DType type = node.type("out_idx", INT32);
    boolean takesAxis = op.endsWith("V2");
    return takingAll(
        node,
        takesAxis ? 2 : 1,
        in -> {
          Tensor x = in.getFirst();
          boolean hasAxis = takesAxis && in.get(1).shape().numElements() != 0;
          int axis = hasAxis ? Inputs.axis(op, in.get(1), x) : 0;
          Unique sorted =
              (hasAxis && x.rank() > 1 ? labels(x.moveAxis(axis, 0)) : Inputs.ranked(x, 1, 1))
                  .uniqueAll();
          Tensor order = sorted.indices().argsort();
          return List.of(
                  x.take(sorted.indices().take(order, 0), axis),
                  order.argsort().take(sorted.inverseIndices(), 0).cast(type),
                  sorted.counts().take(order, 0).cast(type))
              .subList(0, outputs);
        });
  }

  /** Gives each row a number that only equal rows share, by numbering pairs of such numbers. */
  private static Tensor labels(Tensor rows) {
    Size width = Sizes.product(Sizes.of(rows).subList(1, rows.rank()));
    Tensor labels = Reshape.to(rows, List.of(Size.of(rows, 0), width)).uniqueAll().inverseIndices();
    while (labels.size(1) > 1) {
      Tensor even = labels.pad(new long[][] {{0, 0}, {0, labels.size(1) % 2}});
      Tensor limit = Sizes.product(Sizes.of(labels)).tensor();
      labels = even.get(":, ::2").mul(limit).add(even.get(":, 1::2")).uniqueAll().inverseIndices();
    }
    return labels.sum(1);
  }

  private static Operation listDiff(NodeView node) {
    DType type = node.type("out_idx", INT32);
    return takingAll(
        node,
        2,
        in -> {
          Tensor x = Inputs.ranked(in.get(0), 1, 1);
          Tensor removed = in.get(1).sort();
          Tensor isAbsent =
              removed.searchSorted(x, Side.LEFT).eq(removed.searchSorted(x, Side.RIGHT));
          Tensor kept = NonZero.of("ListDiff", isAbsent.logicalOr(x.isNan()));
          return List.of(x.take(kept, 0), kept.cast(type));
        });
  }
}
