package dev.balboa.internal.ops.functions;

import static dev.balboa.Balboa.arange;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.PadMode;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.Positions;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.indexing.Subscript;
import dev.balboa.internal.ops.indexing.TakeAlongAxis;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/** Functions that repeat, reorder and divide up elements. */
public final class Arrangements {
  private Arrangements() {}

  /** Returns views of tensors that all have the shape to which they broadcast. */
  public static List<Tensor> broadcastArrays(List<Tensor> tensors) {
    if (tensors.isEmpty()) {
      return List.of();
    }
    tensors.forEach(x -> Dispatch.usable("broadcastArrays", x));
    int rank = Axes.broadcast("broadcastArrays", tensors.toArray(Tensor[]::new)).rank();
    List<Size> sizes = new ArrayList<>(Collections.nCopies(rank, Size.of(1)));
    for (Tensor x : tensors) {
      for (int back = 1; back <= x.rank(); back++) {
        sizes.set(rank - back, stretched(sizes.get(rank - back), Size.of(x, -back)));
      }
    }
    Tensor target = Sizes.vector(sizes);
    return tensors.stream().map(x -> Broadcast.to(x, target)).toList();
  }

  private static Size stretched(Size a, Size b) {
    if (a.isKnown() || b.isKnown()) {
      Size known = a.isKnown() ? a : b;
      return known.value() != 1 ? known : a.isKnown() ? b : a;
    }
    return Size.of(Balboa.where(a.tensor().eq(1), b.tensor(), a.tensor()));
  }

  /** Reverses the given axes, or all of them. */
  public static Tensor flip(Tensor x, int... axes) {
    List<Index> indices = new ArrayList<>();
    for (boolean reversed : Reduce.mark("flip", x, axes)) {
      indices.add(Index.all().step(reversed ? -1 : 1));
    }
    return new Subscript(indices).call(x);
  }

  /** Moves elements along an axis, and those that fall off to the front. */
  public static Tensor roll(Tensor x, long shift, int axis) {
    int resolved = Axes.resolve("roll", Dispatch.usable("roll", x), axis);
    Size length = Size.of(x, resolved);
    Size moved = Size.of(Balboa.tensor(shift).remainder(length.tensor()));
    Size stays = length.minus(moved);
    Tensor joined =
        Concat.apply(
            List.of(
                DynamicSlice.along(x, resolved, stays, moved),
                DynamicSlice.along(x, resolved, Size.of(0), stays)),
            resolved);
    return Reshape.to(joined, x.shapeTensor());
  }

  /** Repeats each slice along an axis the same number of times. */
  public static Tensor repeat(Tensor x, long times, int axis) {
    int resolved = Axes.resolve("repeat", Dispatch.usable("repeat", x), axis);
    return stretch(x, resolved, resolved + 1, Size.of(checkedCount("repeat", times)));
  }

  /** Repeats each slice along an axis as often as a vector says. */
  public static Tensor repeat(Tensor x, Tensor times, int axis) {
    int resolved = Axes.resolve("repeat", Dispatch.usable("repeat", x), axis);
    if (!Dispatch.usable("repeat", times).dtype().isInteger()) {
      throw new IllegalArgumentException(
          "repeat: the counts must be integers, not " + Spec.of(times) + ".");
    }
    Tensor counts =
        AdvancedIndexing.fit(
            "repeat", times.cast(DType.INT64), Sizes.vector(List.of(Size.of(x, resolved))));
    Tensor checked =
        RuntimeCheck.that("repeat", counts.ge(0), "a count must not be negative", counts);
    Tensor ends = checked.cumulativeSum(0);
    Tensor total =
        RuntimeCheck.that("repeat", ends.ge(0), "the counts add up to 2^63 or more", checked.sum());
    // A place's source is the number of runs that have ended by then.
    Tensor places = new Iota("repeat").call(total.add(1));
    Tensor endings =
        Scatter.ADD.call(
            Creation.zerosView(places), ends, Broadcast.to(Balboa.tensor(1L), ends.shapeTensor()));
    return x.take(endings.cumulativeSum(0).get(":-1"), resolved);
  }

  /** Repeats the whole tensor along each axis. */
  public static Tensor tile(Tensor x, long... times) {
    Tensor tiled = Dispatch.usable("tile", x);
    while (tiled.rank() < times.length) {
      tiled = tiled.expandDims(0);
    }
    List<Long> counts = new ArrayList<>(Collections.nCopies(tiled.rank() - times.length, 1L));
    Arrays.stream(times).forEach(count -> counts.add(checkedCount("tile", count)));
    return new Tile(counts).call(tiled);
  }

  private static long checkedCount(String op, long times) {
    if (times < 0) {
      throw new IllegalArgumentException(
          op + ": a count must not be negative, but is " + times + ".");
    }
    return times;
  }

  /** Broadcasts a new axis beside another, and joins the two. */
  public static Tensor stretch(Tensor x, int axis, int newAxis, Size times) {
    Tensor once = x.expandDims(newAxis);
    List<Size> stretched = Sizes.of(once);
    stretched.set(newAxis, times);
    Tensor repeated = Broadcast.to(once, Sizes.vector(stretched));
    List<Size> joined = Sizes.of(x);
    joined.set(axis, joined.get(axis).times(times));
    return Reshape.to(repeated, joined);
  }

  /** Returns the slices along an axis. */
  public static List<Tensor> unstack(Tensor x, int axis) {
    int resolved = Axes.resolve("unstack", Dispatch.usable("unstack", x), axis);
    return LongStream.range(0, x.size(resolved))
        .mapToObj(i -> Subscript.along(x, resolved, Index.at(i)))
        .toList();
  }

  /** Divides an axis into equal parts. */
  public static List<Tensor> split(Tensor x, int parts, int axis) {
    int resolved = Axes.resolve("split", Dispatch.usable("split", x), axis);
    return List.of(Dispatch.callAll(new Split(parts, resolved), x));
  }

  /**
   * Returns all the runs of some length along an axis: a view of plain values, and a gather under a
   * transform.
   */
  public static Tensor slidingWindows(Tensor x, long length, int axis) {
    String op = "slidingWindowView";
    int resolved = Axes.resolve(op, Dispatch.usable(op, x), axis);
    if (length < 1 || (x.shape().size(resolved) >= 0 && length > x.size(resolved))) {
      throw new InvalidShapeException(
          "%s: a window of %s does not fit axis %s of %s.".formatted(op, length, axis, Spec.of(x)));
    }
    Size count = Size.of(x, resolved).minus(Size.of(length - 1));
    return ComplexTensor.map(
        x,
        part ->
            part instanceof Dense values
                ? windowsOf(values, resolved, count.value(), length)
                : part.take(Iota.of(count).expandDims(1).add(arange(length)), resolved)
                    .moveAxis(resolved + 1, -1));
  }

  private static Dense windowsOf(Dense x, int axis, long count, long length) {
    long[] sizes = x.shape().append(length).toArray();
    long[] strides = Arrays.copyOf(x.strides(), sizes.length);
    sizes[axis] = count;
    strides[x.rank()] = strides[axis];
    return x.view(Shape.of(sizes), x.offset(), strides);
  }

  /** Pads with elements of the tensor itself. */
  public static Tensor pad(Tensor x, long[][] widths, PadMode mode) {
    Pad.checkWidths(x, widths);
    List<PadWithElements.Widths> pairs =
        Arrays.stream(widths).map(pair -> new PadWithElements.Widths(pair[0], pair[1])).toList();
    return new PadWithElements(pairs, mode).call(x);
  }

  /** Returns the differences of neighbours along an axis, some number of times over. */
  public static Tensor diff(Tensor x, int times, int axis) {
    int resolved = Axes.resolve("diff", Dispatch.usable("diff", x), axis);
    if (times < 0) {
      throw new IllegalArgumentException(
          "diff: the order must not be negative, but is " + times + ".");
    }
    Tensor result = x;
    for (int i = 0; i < times && result.shape().size(resolved) != 0; i++) {
      Tensor later = Subscript.along(result, resolved, Index.sliceFrom(1));
      Tensor earlier = Subscript.along(result, resolved, Index.sliceTo(-1));
      result = x.dtype() == DType.BOOL ? later.ne(earlier) : later.sub(earlier);
    }
    return result;
  }

  /** Picks, from each line along an axis, the elements at that line's own indices. */
  public static Tensor takeAlongAxis(Tensor x, Tensor indices, int axis) {
    String op = "takeAlongAxis";
    int resolved = Axes.resolve(op, Dispatch.usable(op, x), axis);
    if (Dispatch.usable(op, indices).rank() != x.rank()) {
      throw new InvalidShapeException(
          "%s: %s must have the same rank.".formatted(op, Axes.describe(x, indices)));
    }
    Axes.broadcast(
        op, withUnitAxis(x.shape(), resolved), withUnitAxis(indices.shape(), resolved), x, indices);
    return new TakeAlongAxis(resolved).call(x, Positions.requireIntegers(op, indices));
  }

  private static Shape withUnitAxis(Shape shape, int axis) {
    long[] sizes = shape.toArray();
    sizes[axis] = 1;
    return Shape.of(sizes);
  }
}
