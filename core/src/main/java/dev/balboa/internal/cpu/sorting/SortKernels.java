package dev.balboa.internal.cpu.sorting;

import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.sorting.Searches;
import dev.balboa.kernels.sorting.Sorts;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Sorts and searches tensors along their last axes. */
public final class SortKernels {
  private static final int MANY = 1024;

  private SortKernels() {}

  /** Writes the elements in ascending order, with NaN last. */
  public static void sort(Dense result, Dense x) {
    sort(result, x, _ -> null);
  }

  /**
   * Returns the elements in an order that is ascending at some places and the ones after them.
   *
   * @param places int64, with the same leading axes as x
   */
  public static Dense sortAround(Dense x, Dense places) {
    long each = places.size(-1);
    Dense result = Dense.allocate(Spec.of(x));
    sort(
        result,
        x,
        line ->
            LongStream.range(line * each, (line + 1) * each)
                .mapToInt(i -> (int) places.bitsAt(i))
                .flatMap(place -> IntStream.of(place, place + 1))
                .sorted()
                .toArray());
    return result;
  }

  private static void sort(Dense result, Dense x, LongFunction<int @Nullable []> ranks) {
    Sorts sorts = linesOf(x, OrderKeys.fractionBits(x.dtype()));
    DType key = sorts.runAcross() && x.dtype().byteSize() < Long.BYTES ? INT32 : INT64;
    try (Workspace work = new Workspace()) {
      long keys = OrderKeys.encode(work, x, key);
      long spare = sorts.runAcross() ? 0 : work.temporary(Dense.byteSize(key, x.shape()));
      sorts.sort(key.byteSize(), keys, spare, ranks);
      OrderKeys.decode(work, keys, key, result);
    }
  }

  /** Writes the positions that sort. Equal elements keep their order. */
  public static void argsort(Dense result, Dense x, boolean descending) {
    argsort(result, x, descending, Sorts.ALL_RANKS);
  }

  /**
   * Returns positions with that of some rank in its place, and those of lesser elements before it.
   */
  public static Dense argpartition(Dense x, int rank) {
    Dense result = Dense.allocate(INT64, x.shape());
    argsort(result, x, false, rank);
    return result;
  }

  private static void argsort(Dense result, Dense x, boolean descending, int rank) {
    if (x.dtype() == INT64
        && x.shape().numElements() > MANY
        && fitsInt(x.min())
        && fitsInt(x.max())) {
      // As longs, their upper bits would all tie.
      argsort(result, (Dense) x.cast(INT32), descending, rank);
      return;
    }
    try (Workspace work = new Workspace()) {
      long keys = OrderKeys.toCompare(work, x, descending);
      long spare = work.temporary(Dense.byteSize(INT64, x.shape()));
      linesOf(x, OrderKeys.comparedFractionBits(x.dtype()))
          .argsort(work.output(result), keys, x.dtype().byteSize() == Long.BYTES, spare, rank);
    }
  }

  /**
   * Returns how many elements of a sorted vector, or of its row of a matrix, lie before each value.
   */
  public static Dense search(Dense sorted, Dense values, boolean afterEquals) {
    Dense result = Dense.allocate(INT64, values.shape());
    long lines = sorted.rank() == 1 ? 1 : sorted.size(0);
    try (Workspace work = new Workspace()) {
      Searches.search(
          lines,
          values.shape().numElements() / Math.max(lines, 1),
          work.output(result),
          OrderKeys.toCompare(work, values, false),
          sorted.size(-1),
          OrderKeys.toCompare(work, sorted, false),
          afterEquals);
    }
    return result;
  }

  /** Counts the values, as doubles, between each two of some ascending edges. */
  public static Dense countInBins(Dense values, Dense edges) {
    int bins = Math.toIntExact(edges.size(0) - 1);
    Dense result = Dense.allocate(INT64, Shape.vector(bins));
    try (Workspace work = new Workspace()) {
      long counts = work.output(result);
      Memory.clear(counts, (long) bins * Long.BYTES);
      Searches.countInBins(
          counts,
          bins,
          work.contiguous(edges, FLOAT64),
          work.contiguous(values, FLOAT64),
          values.size(0));
    }
    return result;
  }

  private static Sorts linesOf(Dense x, int fractionBits) {
    int length = (int) x.size(-1);
    return new Sorts(x.shape().numElements() / Math.max(length, 1), length, fractionBits);
  }

  private static boolean fitsInt(Tensor scalar) {
    long value = ((Dense) scalar).bitsAt(0);
    return value == (int) value;
  }
}
