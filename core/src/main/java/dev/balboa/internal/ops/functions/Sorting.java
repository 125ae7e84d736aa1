package dev.balboa.internal.ops.functions;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Order;
import dev.balboa.Side;
import dev.balboa.Tensor;
import dev.balboa.TopK;
import dev.balboa.Unique;
import dev.balboa.internal.cpu.sorting.SortKernels;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.NonZero;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.sorting.ArgSort;
import dev.balboa.internal.ops.sorting.SearchSorted;
import dev.balboa.internal.ops.sorting.Sort;
import dev.balboa.internal.ops.sorting.TopKOp;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.List;

/** Sorting, searching and sets. */
public final class Sorting {

  private Sorting() {}

  /** Sorts along an axis. */
  public static Tensor sort(Tensor x, int axis, Order order) {
    Tensor lines = Permute.move("sort", x, axis, -1);
    Tensor sorted = new Sort().call(lines);
    return Permute.move("sort", order == Order.DESCENDING ? sorted.flip(-1) : sorted, -1, axis);
  }

  /** Returns the positions that sort along an axis. Equal elements keep their order either way. */
  public static Tensor argsort(String op, Tensor x, int axis, Order order) {
    Tensor lines = Permute.move(op, x, axis, -1);
    ArgSort.checkLength(op, x, lines.shape().size(-1));
    return Permute.move(op, new ArgSort(order).call(lines), -1, axis);
  }

  /** Returns the largest few along an axis. */
  public static TopK topK(Tensor x, long k, int axis) {
    int resolved = Axes.resolve("topK", Dispatch.usable("topK", x), axis);
    long length = x.shape().size(resolved);
    if (k < 0 || (length >= 0 && k > length)) {
      throw new IllegalArgumentException(
          "topK: cannot take %s along axis %s of %s.".formatted(k, axis, Spec.of(x)));
    }
    ArgSort.checkLength("topK", x, length);
    Tensor[] found = Dispatch.callAll(new TopKOp(k), x.moveAxis(resolved, -1));
    return new TopK(found[0].moveAxis(-1, resolved), found[1].moveAxis(-1, resolved));
  }

  /**
   * Returns positions that partition along an axis. Under a transform they sort it, which does that
   * too.
   */
  public static Tensor argpartition(Tensor x, long k, int axis) {
    String op = "argpartition";
    Tensor lines = Permute.move(op, Balboa.stopGradient(x), axis, -1);
    long length = lines.shape().size(-1);
    if (length >= 0 && (k < -length || k >= length)) {
      throw new IndexOutOfBoundsException(
          "%s: %s is out of range for axis %s of %s.".formatted(op, k, axis, Spec.of(x)));
    }
    ArgSort.checkLength(op, x, length);
    Tensor positions =
        lines instanceof Dense values
            ? SortKernels.argpartition(values, (int) Math.floorMod(k, length))
            : argsort(op, lines, -1, Order.ASCENDING);
    return Permute.move(op, positions, -1, axis);
  }

  /** Returns where values would go in a sorted vector. */
  public static Tensor searchSorted(Tensor sorted, Tensor values, Side side) {
    String op = "searchSorted";
    if (Dispatch.usable(op, sorted).rank() != 1) {
      throw new InvalidShapeException(op + ": searches a vector, not " + Spec.of(sorted) + ".");
    }
    DType type = Types.promote(sorted.dtype(), Dispatch.usable(op, values).dtype());
    // Rounding integers to a narrow float would change their order among the floats.
    DType exact = type.isFloating() && sorted.dtype() != values.dtype() ? DType.FLOAT64 : type;
    return new SearchSorted(side == Side.RIGHT).call(sorted.cast(exact), values.cast(exact));
  }

  /** Returns, for each axis, the indices of the elements that are not zero. */
  public static List<Tensor> nonzero(Tensor x) {
    if (Dispatch.usable("nonzero", x).rank() == 0) {
      throw new InvalidShapeException(
          "nonzero: a scalar has no axes to index. Use flatten() first.");
    }
    List<Tensor> indices = new ArrayList<>();
    Tensor rest = NonZero.of("nonzero", x);
    for (int axis = x.rank() - 1; axis > 0; axis--) {
      Tensor size = Size.of(x, axis).tensor();
      indices.add(rest.remainder(size));
      rest = rest.floorDivide(size);
    }
    indices.add(rest);
    return List.copyOf(indices.reversed());
  }

  /** Returns the distinct elements. */
  public static Tensor uniqueValues(Tensor x) {
    Tensor sorted = asOneLine("uniqueValues", x).sort();
    return sorted.take(NonZero.of("uniqueValues", startsOfRuns(sorted)), 0);
  }

  /** Returns the distinct elements, and where and how often they occur. */
  public static Unique uniqueAll(Tensor x) {
    Tensor flat = asOneLine("uniqueAll", x);
    Tensor order = flat.argsort();
    Tensor isFirst = startsOfRuns(flat.take(order, 0));
    Tensor starts = NonZero.of("uniqueAll", isFirst);
    Tensor indices = order.take(starts, 0);
    Tensor inverse =
        new Scatter("uniqueAll", Scatter.Mode.SET)
            .call(order, order, isFirst.cumulativeSum(0).sub(1));
    Tensor counts = Concat.apply(List.of(starts, flat.shapeTensor()), 0).diff();
    return new Unique(flat.take(indices, 0), indices, Reshape.to(inverse, x.shapeTensor()), counts);
  }

  private static Tensor asOneLine(String op, Tensor x) {
    ArgSort.checkLength(op, x, Dispatch.usable(op, x).shape().numElements());
    return x.flatten();
  }

  private static Tensor startsOfRuns(Tensor sorted) {
    return sorted.ne(sorted.roll(1, 0)).logicalOr(Iota.along(sorted, 0).eq(0));
  }
}
