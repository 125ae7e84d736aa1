package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.nodes.Operation.binary;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ops that combine the rows that have the same id, and those that count by bin. */
final class SegmentLoaders {
  private SegmentLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "SegmentSum" -> _ -> binary((x, ids) -> sorted(op, x, ids).sum());
      case "SegmentMean" -> _ -> binary((x, ids) -> sorted(op, x, ids).mean());
      case "SegmentProd" -> _ -> binary((x, ids) -> sorted(op, x, ids).product());
      case "SegmentMax" ->
          _ -> binary((x, ids) -> sorted(op, x, ids).extremeOrZero(Scatter.Mode.MAX));
      case "SegmentMin" ->
          _ -> binary((x, ids) -> sorted(op, x, ids).extremeOrZero(Scatter.Mode.MIN));
      case "UnsortedSegmentSum" -> node -> unsorted(node, Segments::sum);
      case "UnsortedSegmentProd" -> node -> unsorted(node, Segments::product);
      case "UnsortedSegmentMax" ->
          node -> unsorted(node, segments -> segments.extreme(Scatter.Mode.MAX));
      case "UnsortedSegmentMin" ->
          node -> unsorted(node, segments -> segments.extreme(Scatter.Mode.MIN));
      case "SparseSegmentSum", "SparseSegmentSumWithNumSegments" ->
          node -> sparse(node, Segments::sum);
      case "SparseSegmentMean", "SparseSegmentMeanWithNumSegments" ->
          node -> sparse(node, Segments::mean);
      case "SparseSegmentSqrtN", "SparseSegmentSqrtNWithNumSegments" ->
          node -> sparse(node, Segments::sumOverRoot);
      case "Bincount" ->
          node ->
              taking(
                  node,
                  3,
                  in -> bincount(op, in.get(0).reshape(1, -1), in.get(1), in.get(2)).squeeze(0));
      case "DenseBincount" -> node -> denseBincount(node);
      case "HistogramFixedWidth" -> node -> histogram(node);
      default -> null;
    };
  }

  /** Rows, each with the position of its segment among so many. */
  private record Segments(String op, Tensor rows, Tensor ids, Size count) {
    /** Floats are added in float64: one by one, float32 would lose the digits of a long sum. */
    Tensor sum() {
      Tensor terms = rows.dtype().isFloating() ? rows.cast(FLOAT64) : rows;
      return new Scatter(op, Scatter.Mode.ADD)
          .call(FlatAxes.zeros(terms, count), ids, terms)
          .cast(rows.dtype());
    }

    Tensor mean() {
      Segments wide =
          new Segments(op, rows.cast(Types.working(Reduce.totalType(rows.dtype()))), ids, count);
      Tensor sum = wide.sum();
      return DivisionLoaders.truncatedQuotient(sum, lengths().maximum(1).cast(sum.dtype()))
          .cast(rows.dtype());
    }

    Tensor sumOverRoot() {
      return sum().div(lengths().maximum(1).sqrt()).cast(rows.dtype());
    }

    Tensor product() {
      return combine(Scatter.Mode.MUL, Scalars.of(op, rows.dtype(), 1));
    }

    /** Starts from the type's worst finite value, which an empty segment keeps. */
    Tensor extreme(Scatter.Mode mode) {
      DType type = rows.dtype();
      boolean largest = mode == Scatter.Mode.MAX;
      Tensor worst =
          type.isFloating()
              ? tensor(largest ? -type.finfo().max() : type.finfo().max())
              : tensor((largest ? type.iinfo().min() : type.iinfo().max()).longValue());
      return combine(mode, worst.cast(type));
    }

    Tensor extremeOrZero(Scatter.Mode mode) {
      double worst = mode == Scatter.Mode.MAX ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      Tensor extreme =
          rows.dtype().isFloating()
              ? combine(mode, Scalars.of(op, rows.dtype(), worst))
              : extreme(mode);
      return where(lengths().gt(0), extreme, 0);
    }

    /** Returns how many rows each segment has, shaped to broadcast against its result. */
    Tensor lengths() {
      Tensor ones = tensor(1L).broadcastTo(ids.shapeTensor());
      return FlatAxes.leading(new Segments(op, ones, ids, count).sum(), rows.rank());
    }

    private Tensor combine(Scatter.Mode mode, Tensor initial) {
      return new Scatter(op, mode).call(FlatAxes.filled(rows, count, initial), ids, rows);
    }
  }

  private static Segments sorted(String op, Tensor x, Tensor given) {
    Tensor ids = Inputs.ranked(given, 1, 1).cast(INT64);
    return sorted(op, x, ids, FlatAxes.countFor(ids));
  }

  private static Segments sorted(String op, Tensor x, Tensor ids, Size count) {
    Tensor ascending =
        RuntimeCheck.that(op, ids.diff().ge(0), "the segment ids must not decrease", ids);
    return new Segments(
        op, FlatAxes.matching(op, x, ids), FlatAxes.positions(op, ascending, count), count);
  }

  /** Rows with a negative id go to a further segment, which is then dropped. */
  private static Operation unsorted(NodeView node, Function<Segments, Tensor> combination) {
    String op = node.op();
    return taking(
        node,
        3,
        in -> {
          Size count = Inputs.count(op, in.get(2));
          Tensor given = in.get(1).flatten().cast(INT64);
          Tensor ids =
              RuntimeCheck.that(
                  op, given.lt(count.tensor()), "a segment id is out of range", given.maximum(-1));
          Segments segments =
              new Segments(
                  op, FlatAxes.matching(op, in.get(0), in.get(1)), ids, count.plus(Size.of(1)));
          return FlatAxes.first(combination.apply(segments), count);
        });
  }

  private static Operation sparse(NodeView node, Function<Segments, Tensor> combination) {
    String op = node.op();
    boolean isCounted = op.endsWith("WithNumSegments");
    return taking(
        node,
        isCounted ? 4 : 3,
        in -> {
          Tensor rows = GatherLoaders.gather(in.get(0), Inputs.ranked(in.get(1), 1, 1), 0, 0);
          return combination.apply(
              isCounted
                  ? sorted(op, rows, in.get(2), Inputs.count(op, in.get(3)))
                  : sorted(op, rows, in.get(2)));
        });
  }

  private static Operation denseBincount(NodeView node) {
    String op = node.op();
    boolean isBinary = node.bool("binary_output", false);
    return taking(
        node,
        3,
        in -> {
          boolean isMatrix = Inputs.ranked(in.get(0), 0, 2).rank() == 2;
          Tensor weights = isBinary ? Balboa.zeros(in.get(2).dtype(), 0) : in.get(2);
          Tensor sums =
              bincount(op, isMatrix ? in.get(0) : in.get(0).reshape(1, -1), in.get(1), weights);
          Tensor bins = isBinary ? sums.minimum(1) : sums;
          return isMatrix ? bins : bins.squeeze(0);
        });
  }

  /** Sums weights by value in each line, or counts if there are none. Large values are skipped. */
  private static Tensor bincount(String op, Tensor lines, Tensor size, Tensor weights) {
    Size bins = Inputs.count(op, size);
    Size slots = bins.plus(Size.of(1));
    Tensor values =
        RuntimeCheck.that(op, lines.ge(0), "the values must not be negative", lines.cast(INT64));
    Tensor ids =
        values.minimum(bins.tensor()).add(Iota.along(lines, 0).mul(slots.tensor())).flatten();
    Tensor terms =
        weights.shape().numElements() == 0
            ? Scalars.of(op, weights.dtype(), 1).broadcastTo(ids.shapeTensor())
            : weights.flatten();
    Size count = Size.of(lines, 0);
    Tensor sums = new Segments(op, terms, ids, count.times(slots)).sum();
    return DynamicSlice.along(Reshape.to(sums, List.of(count, slots)), 1, Size.of(0), bins);
  }

  /** Values outside the range count in the bins at its ends. */
  private static Operation histogram(NodeView node) {
    String op = node.op();
    DType type = node.type("dtype", INT32);
    return taking(
        node,
        3,
        in -> {
          Tensor values = in.get(0).flatten();
          Tensor range =
              EnsureShape.to(op, "the range", in.get(1), new Spec(values.dtype(), Shape.vector(2)));
          Tensor low = range.get(Index.at(0));
          Tensor bins = Inputs.size(in.get(2)).tensor();
          Tensor width = range.get(Index.at(1)).cast(FLOAT64).sub(low.cast(FLOAT64)).div(bins);
          Tensor valid = width.gt(0).logicalAnd(bins.gt(0)).logicalAnd(values.eq(values).all());
          Tensor offsets = values.maximum(low).cast(FLOAT64).sub(low.cast(FLOAT64));
          Tensor ids =
              RuntimeCheck.that(
                  op,
                  valid,
                  "it needs a range that ascends, some bins, and no NaN",
                  offsets.div(width).minimum(bins.sub(1)).cast(INT64));
          return new Segments(op, ids, ids, Size.of(bins)).lengths().cast(type);
        });
  }
}
