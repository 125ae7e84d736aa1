package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.where;
import static dev.balboa.internal.ops.linalg.Matrices.largest;
import static dev.balboa.internal.ops.linalg.Matrices.smallest;
import static dev.balboa.internal.ops.linalg.Matrices.working;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Norms, composed of tensor calls. */
public final class MatrixNorms {

  private MatrixNorms() {}

  /** Returns the norm of some order over some axes, or over all if none is given. */
  public static Tensor vector(String op, Tensor x, double order, int[] axes, boolean keepDims) {
    int[] resolved = resolve(op, x, axes);
    if (Double.isNaN(order)) {
      throw new IllegalArgumentException(op + ": the order must not be NaN.");
    }
    Tensor values = x instanceof ComplexTensor ? x.abs() : working(x);
    Tensor norm =
        order == 2 ? euclidean(op, values, resolved) : ofMagnitudes(values.abs(), order, resolved);
    return finish(norm, x, resolved, keepDims);
  }

  /** The op takes one pass where no square is out of range, and its gradient at the origin is 0. */
  private static Tensor euclidean(String op, Tensor x, int[] axes) {
    Tensor origin = Scalars.ofBits(x.dtype(), 0);
    Tensor root =
        Variance.rootMeanSquare(x, origin, Reduce.mark(op, x, axes), Balboa.tensor(1L), 0);
    return Cast.forGuardDigits(x.dtype(), root);
  }

  /** Returns the norm that a vector norm of order 1, 2 or infinity induces, or the least gain. */
  public static Tensor induced(String op, Tensor x, double order, int[] axes, boolean keepDims) {
    resolve(op, x, axes);
    int rows = Math.floorMod(axes[0], x.rank());
    int columns = Math.floorMod(axes[1], x.rank());
    double kind = Math.abs(order);
    Tensor gains;
    if (kind == 2) {
      gains = singularValuesInPlace(op, x, rows, columns);
    } else if (kind == 1 || kind == Double.POSITIVE_INFINITY) {
      gains = working(x).abs().sum(keepDims(kind == 1 ? rows : columns));
    } else {
      throw new IllegalArgumentException(
          "%s: a matrix norm has order 1, 2 or infinity, or minus one of them, not %s. vectorNorm takes any order."
              .formatted(op, order));
    }
    Tensor norm = order > 0 ? largest(gains, rows, columns) : smallest(gains, rows, columns);
    return finish(norm, x, axes, keepDims);
  }

  /** Returns the singular values along the columns' axis, beside a rows' axis of size 1. */
  private static Tensor singularValuesInPlace(String op, Tensor x, int rows, int columns) {
    int[] order =
        IntStream.concat(
                IntStream.range(0, x.rank()).filter(axis -> axis != rows && axis != columns),
                IntStream.of(rows, columns))
            .toArray();
    int[] back = new int[order.length];
    for (int i = 0; i < order.length; i++) {
      back[order[i]] = i;
    }
    return Decompositions.singularValues(op, x.permuteDims(order)).expandDims(-2).permuteDims(back);
  }

  private static Tensor ofMagnitudes(Tensor x, double order, int[] axes) {
    if (order == 0) {
      return x.ne(0).sum(keepDims(axes)).cast(x.dtype());
    } else if (order == 1) {
      return x.sum(keepDims(axes));
    } else if (Double.isInfinite(order)) {
      return order > 0 ? largest(x, axes) : smallest(x, axes);
    } else if (Math.abs(order) < 1) {
      // Such powers bring every magnitude closer to 1.
      return unscaled(x, order, axes);
    }
    Tensor extreme = order > 0 ? largest(stopGradient(x), axes) : smallest(stopGradient(x), axes);
    Tensor scales = extreme.gt(0).logicalAnd(extreme.isFinite());
    Tensor scale = where(scales, extreme, 1);
    return unscaled(x.div(scale), order, axes).mul(scale);
  }

  private static Tensor unscaled(Tensor x, double order, int[] axes) {
    if (order < 0) {
      return x.pow(order).sum(keepDims(axes)).pow(1 / order);
    }
    Tensor total = x.pow(order).sum(keepDims(axes));
    // The root's gradient at 0 is infinite. Avoiding the root there gives the zero vector the
    // gradient 0, not NaN.
    Tensor zero = total.eq(0);
    Tensor positive = where(zero, 1, total);
    return where(zero, 0, positive.pow(1 / order));
  }

  private static int[] resolve(String op, Tensor x, int[] axes) {
    long[] marked = Axes.marked(Axes.markOrAll(op, Dispatch.usable(op, x), axes));
    return Arrays.stream(marked).mapToInt(Math::toIntExact).toArray();
  }

  private static Tensor finish(Tensor norm, Tensor x, int[] axes, boolean keepDims) {
    return Matrices.rounded(keepDims || axes.length == 0 ? norm : norm.squeeze(axes), x);
  }
}
