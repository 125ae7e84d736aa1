package dev.balboa.internal.ops.functions;

import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Histogram;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sums by bin or by segment. */
public final class Counting {
  private Counting() {}

  /** Counts in equal bins from the smallest element to the largest. */
  public static Histogram histogram(Tensor x, long bins) {
    Tensor values = Balboa.stopGradient(Dispatch.usable("histogram", x)).flatten();
    Tensor isEmpty = Size.of(values, 0).tensor().eq(0);
    // With no elements, both ends of the range are 0.5. The range is then widened as it is for a
    // single value.
    Tensor low = where(isEmpty, 0.5, extreme(Reducer.MIN_OR_HIGHEST, values).cast(DType.FLOAT64));
    Tensor high = where(isEmpty, 0.5, extreme(Reducer.MAX_OR_LOWEST, values).cast(DType.FLOAT64));
    Tensor areFinite = low.isFinite().logicalAnd(high.isFinite());
    String complaint = "give a range, since some elements are not finite";
    return histogram(x, bins, RuntimeCheck.that("histogram", areFinite, complaint, low), high);
  }

  /** Counts in equal bins over a range. */
  public static Histogram histogram(Tensor x, long bins, double low, double high) {
    if (!(low <= high && Double.isFinite(high - low))) {
      throw new IllegalArgumentException(
          "histogram: the range from %s to %s must be finite and in order.".formatted(low, high));
    }
    return histogram(
        Dispatch.usable("histogram", x), bins, Balboa.tensor(low), Balboa.tensor(high));
  }

  private static Histogram histogram(Tensor x, long bins, Tensor low, Tensor high) {
    if (bins < 1 || bins == Long.MAX_VALUE) {
      throw new IllegalArgumentException("histogram: cannot make " + bins + " bins.");
    }
    Tensor widening = low.eq(high).cast(DType.FLOAT64).mul(0.5);
    Tensor edges = Ranges.linspace("histogram", low.sub(widening), high.add(widening), bins + 1);
    Tensor rounded = edges.cast(Types.exactFloating(x.dtype()));
    String complaint = "%s cannot tell the edges of so many bins apart".formatted(rounded.dtype());
    return histogram(
        x,
        RuntimeCheck.that(
            "histogram", rounded.get("1:").gt(rounded.get(":-1")), complaint, rounded));
  }

  /** Counts between given edges. */
  public static Histogram histogram(Tensor x, Tensor edges) {
    String op = "histogram";
    if (Dispatch.usable(op, edges).rank() != 1 || edges.shape().size(0) == 0) {
      throw new InvalidShapeException(
          op + ": the edges must be a vector, not " + Spec.of(edges) + ".");
    }
    Tensor checked =
        RuntimeCheck.that(
            op,
            edges.get("1:").ge(edges.get(":-1")),
            "the edges must be in ascending order",
            edges);
    return new Histogram(new CountInBins().call(Dispatch.usable(op, x).flatten(), checked), edges);
  }

  /** Sums weights, or ones, by the values of a vector of integers. */
  public static Tensor bincount(Tensor x, @Nullable Tensor weights, long leastLength) {
    String op = "bincount";
    if (Dispatch.usable(op, x).rank() != 1 || x.dtype().isFloating() || leastLength < 0) {
      throw new IllegalArgumentException(
          "%s: takes a vector of integers and a length of 0 or more, not %s and %s."
              .formatted(op, Spec.of(x), leastLength));
    }
    Tensor bins = x.cast(DType.INT64);
    bins =
        RuntimeCheck.that(
            op,
            extreme(Reducer.MIN_OR_HIGHEST, bins).ge(0),
            "the values must not be negative",
            bins);
    Size length = Size.of(extreme(Reducer.MAX_OR_LOWEST, bins).add(1).maximum(leastLength));
    Tensor terms =
        weights == null ? Balboa.tensor(1L).broadcastTo(x.shapeTensor()) : matching(op, weights, x);
    return sums(op, terms, bins, length);
  }

  /** Sums the rows that have the same id. */
  public static Tensor segmentSum(Tensor data, Tensor ids, long segments) {
    String op = "segmentSum";
    Tensor positions = positions(op, ids, segments);
    return ComplexTensor.map(
        matching(op, data, ids), part -> sums(op, part, positions, Size.of(segments)));
  }

  /** Averages the rows that have the same id. */
  public static Tensor segmentMean(Tensor data, Tensor ids, long segments) {
    String op = "segmentMean";
    Tensor positions = positions(op, ids, segments);
    long[] column = new long[matching(op, data, ids).rank()];
    Arrays.fill(column, 1);
    column[0] = segments;
    Tensor counts =
        sums(op, Balboa.tensor(1L).broadcastTo(ids.shapeTensor()), positions, Size.of(segments))
            .reshape(column);
    DType type = Types.floating(Types.part(data.dtype()));
    return ComplexTensor.map(
        data,
        part ->
            Cast.forGuardDigits(
                type,
                sums(op, Cast.toFloat64For(type, part), positions, Size.of(segments)).div(counts)));
  }

  /** Takes the largest or smallest of the rows that have the same id. */
  public static Tensor segmentExtreme(
      String op, Reducer reducer, Tensor data, Tensor ids, long segments) {
    Tensor positions = positions(op, ids, segments);
    List<Size> sizes = Sizes.of(matching(op, data, ids));
    sizes.set(0, Size.of(segments));
    Tensor identity =
        extreme(reducer, Balboa.zeros(data.dtype(), 0)).broadcastTo(Sizes.vector(sizes));
    return new Scatter(op, reducer == Reducer.MAX_OR_LOWEST ? Scatter.Mode.MAX : Scatter.Mode.MIN)
        .call(identity, positions, data);
  }

  private static Tensor positions(String op, Tensor ids, long segments) {
    if (segments < 0) {
      throw new InvalidShapeException(
          op + ": the number of segments must not be negative, but is " + segments + ".");
    }
    return new ResolveIndices(op, segments + " segments", false).apply(ids, Size.of(segments));
  }

  private static Tensor matching(String op, Tensor data, Tensor ids) {
    if (ids.rank() != 1
        || Dispatch.usable(op, data).rank() == 0
        || !data.shape().slice(0, 1).isCompatibleWith(ids.shape())) {
      throw new InvalidShapeException(
          "%s: %s needs a vector with an entry for each row, not %s."
              .formatted(op, Spec.of(data), Spec.of(ids)));
    }
    return data;
  }

  /** Floats are added in float64: one by one, float32 would stop counting at 2^24. */
  static Tensor sums(String op, Tensor rows, Tensor positions, Size count) {
    DType total = Reduce.totalType(rows.dtype());
    DType working = total.isFloating() ? DType.FLOAT64 : total;
    List<Size> sizes = Sizes.of(rows);
    sizes.set(0, count);
    Tensor zeros = new Broadcast(op).call(Scalars.zero(total), Sizes.vector(sizes));
    return Cast.forGuardDigits(
        total,
        Scatter.ADD.call(
            Cast.forGuardDigits(working, zeros), positions, Cast.forGuardDigits(working, rows)));
  }

  private static Tensor extreme(Reducer reducer, Tensor vector) {
    return new Reduce("extreme", reducer, new boolean[] {true}, false, vector.dtype()).call(vector);
  }
}
