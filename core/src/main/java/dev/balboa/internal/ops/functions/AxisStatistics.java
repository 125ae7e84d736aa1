package dev.balboa.internal.ops.functions;

import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.Correction;
import dev.balboa.DType;
import dev.balboa.KeepDims;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.sorting.SortKernels;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.Fused;
import dev.balboa.internal.ops.elementwise.Where;
import dev.balboa.internal.ops.reduction.ArgMinMax;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.ops.sorting.ArgSort;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.List;

/**
 * A tensor with some axes marked for reduction, and the statistics that can be taken over them.
 * Integers are computed in float64, and 16-bit floats in float32.
 */
public final class AxisStatistics {
  private static final Fused SHIFTED_EXP = new Fused("logSumExp", x -> x[0].sub(x[1]).exp());
  private static final Fused WITHOUT_NAN =
      new Fused("withoutNan", x -> where(x[0].isNan(), x[1], x[0]));

  private final String op;
  private final Tensor x;
  private final boolean[] axes;
  private final boolean keepDims;

  private AxisStatistics(String op, Tensor x, boolean[] axes, boolean keepDims) {
    this.op = op;
    this.x = x;
    this.axes = axes;
    this.keepDims = keepDims;
  }

  /** Marks the given axes, or all of them. */
  public static AxisStatistics axes(String op, Tensor x, int[] axes) {
    return new AxisStatistics(op, x, Reduce.mark(op, x, axes), false);
  }

  /** Marks axes that stay in the result. */
  public static AxisStatistics axes(String op, Tensor x, KeepDims axes) {
    return new AxisStatistics(op, x, Reduce.mark(op, x, axes.axes()), true);
  }

  /** Returns the product. */
  public Tensor prod() {
    return reduce(Reducer.PRODUCT, x, Reduce.totalType(x.dtype()));
  }

  /** Returns the number of elements that are not zero. */
  public Tensor countNonzero() {
    return sum(x.cast(DType.BOOL));
  }

  /** Returns the variance, from the deviations, which keeps its digits when the mean is large. */
  public Tensor var(Correction correction) {
    return x instanceof ComplexTensor
        ? of(x.real()).var(correction).add(of(x.imag()).var(correction))
        : variance(sample(correction));
  }

  /** Returns the standard deviation. */
  public Tensor std(Correction correction) {
    return x instanceof ComplexTensor
        ? of(x.real()).std(correction).hypot(of(x.imag()).std(correction))
        : deviation(sample(correction));
  }

  /** Returns the logarithm of the sum of the exponentials. */
  public Tensor logSumExp() {
    Tensor values = working();
    Tensor largest =
        kept().reduce(Reducer.MAX_OR_LOWEST, Balboa.stopGradient(values), values.dtype());
    // Shifts by the maximum only where that is finite. Subtracting an infinite one would give
    // NaN, where the result should be that infinity.
    Tensor shift = where(largest.isFinite(), largest, 0);
    Tensor total = SHIFTED_EXP.reduce(kept().reduction(Reducer.SUM, values.dtype()), values, shift);
    return rounded(dropKept(total.log().add(shift)));
  }

  /** Returns the sum of the elements that are not NaN. */
  public Tensor nanSum() {
    return reduceNumbers(Reducer.SUM, 0, Reduce.totalType(x.dtype()));
  }

  /** Returns the product of the elements that are not NaN. */
  public Tensor nanProd() {
    return reduceNumbers(Reducer.PRODUCT, 1, Reduce.totalType(x.dtype()));
  }

  /** Returns the mean of the elements that are not NaN. */
  public Tensor nanMean() {
    return x instanceof ComplexTensor
        ? nanSum().div(sum(x.eq(x)))
        : rounded(meanOfNumbers(sum(x.eq(x))));
  }

  /** Returns the variance of the elements that are not NaN. */
  public Tensor nanVar(Correction correction) {
    return variance(sampleOfNumbers(correction));
  }

  /** Returns the standard deviation of the elements that are not NaN. */
  public Tensor nanStd(Correction correction) {
    return deviation(sampleOfNumbers(correction));
  }

  /** Returns the largest or smallest element that is not NaN, or NaN if there is none. */
  public Tensor nanExtreme(Reducer reducer) {
    Tensor extreme = reduceNumbers(reducer, loser(reducer), x.dtype());
    return x.dtype().isFloating()
        ? where(reduce(Reducer.ALL, x.isNan(), DType.BOOL), Double.NaN, extreme)
        : extreme;
  }

  /** Returns the position of the first largest or smallest element that is not NaN. */
  public static Tensor nanArgExtreme(String op, Reducer reducer, Tensor x, int... axis) {
    Tensor best = axes(op, x, Balboa.keepDims(axis)).nanExtreme(reducer);
    Tensor matches =
        RuntimeCheck.that(op, best.eq(best), "a slice holds nothing but NaN", x.eq(best));
    return ArgMinMax.apply(op, Reducer.MAX, matches, axis, false);
  }

  /**
   * Returns quantiles, interpolated linearly, with their axes before the others.
   *
   * @param skipsNan whether NaN is left out, rather than being the result
   */
  public Tensor quantile(Tensor fractions, boolean skipsNan) {
    Tensor q = wide(Dispatch.usable(op, fractions)).flatten();
    q =
        RuntimeCheck.that(
            op, q.ge(0).logicalAnd(q.le(1)), "a quantile must lie between 0 and 1", q);
    ArgSort.checkLength(op, x, Reduce.count(x, axes).value());
    Tensor lines = Reduce.asLastAxis(working(), axes);
    Tensor numbers = lines.eq(lines).sum(Balboa.keepDims(-1));
    // An exported sort may put NaN anywhere.
    Tensor sortable = skipsNan ? withNanAs(lines, Double.POSITIVE_INFINITY) : lines;
    Tensor position = wide(numbers.sub(1).maximum(0)).mul(q);
    Tensor below = position.floor();
    Tensor places = below.cast(DType.INT64);
    Tensor sorted = sorted(sortable, places);
    Tensor low = sorted.takeAlongAxis(places, -1);
    Tensor high = sorted.takeAlongAxis(position.ceil().cast(DType.INT64), -1);
    Tensor fraction = Cast.forGuardDigits(sorted.dtype(), position.sub(below));
    Tensor needed = skipsNan ? Balboa.tensor(1L) : Reduce.count(x, axes).tensor().maximum(1);
    Tensor result =
        where(numbers.lt(needed), Double.NaN, Interpolation.between(low, high, fraction));
    List<Size> sizes = Sizes.of(fractions);
    sizes.addAll(resultSizes());
    return rounded(Reshape.to(result.moveAxis(-1, 0), sizes));
  }

  /**
   * Sorts along the last axis, at least around some places. If that axis may be empty, it gets a
   * last element to pick.
   */
  private static Tensor sorted(Tensor lines, Tensor places) {
    if (lines.shape().size(-1) > 0) {
      return lines instanceof Dense values && places instanceof Dense known
          ? SortKernels.sortAround(values, known)
          : lines.sort();
    }
    long[][] widths = new long[lines.rank()][2];
    widths[lines.rank() - 1][1] = 1;
    return lines.pad(widths, Double.POSITIVE_INFINITY).sort();
  }

  /** Values, their mean with its axes kept, and what their squares are divided by. */
  private record Sample(Tensor values, Tensor mean, Tensor freedom) {
    Sample(Tensor values, Tensor mean, Tensor count, Correction correction) {
      this(
          values,
          mean,
          correction.value() == 0
              ? count
              : Cast.toFloat64For(values.dtype(), count).sub(correction.value()).maximum(0));
    }
  }

  private Sample sample(Correction correction) {
    Tensor values = working();
    Tensor mean = kept().reduce(Reducer.MEAN, values, values.dtype());
    return new Sample(values, mean, Reduce.count(x, axes).tensor(), correction);
  }

  /** Each NaN is replaced by the mean, so that it adds nothing to the squared deviations. */
  private Sample sampleOfNumbers(Correction correction) {
    Tensor count = kept().sum(x.eq(x));
    Tensor values = working();
    Tensor mean = kept().meanOfNumbers(count).cast(values.dtype());
    return new Sample(where(x.isNan(), mean, values), mean, count, correction);
  }

  private Tensor meanOfNumbers(Tensor count) {
    Tensor mean = reduceNumbers(Reducer.SUM, 0, DType.FLOAT64).div(count);
    return x.dtype() != DType.FLOAT64
        ? mean
        : OverflowFallback.orElse(
            mean,
            () ->
                reduce(Reducer.SUM, withNanAs(x, 0).mul(0x1p-64), DType.FLOAT64)
                    .div(count)
                    .mul(0x1p64));
  }

  private Tensor variance(Sample sample) {
    return rounded(
        dropKept(Variance.variance(sample.values(), sample.mean(), axes, sample.freedom())));
  }

  private Tensor deviation(Sample sample) {
    return rounded(
        dropKept(Variance.deviation(sample.values(), sample.mean(), axes, sample.freedom())));
  }

  private AxisStatistics kept() {
    return new AxisStatistics(op, x, axes, true);
  }

  private AxisStatistics of(Tensor part) {
    return new AxisStatistics(op, part, axes, keepDims);
  }

  private Tensor dropKept(Tensor result) {
    return keepDims ? result : Reshape.to(result, resultSizes());
  }

  private List<Size> resultSizes() {
    List<Size> sizes = new ArrayList<>();
    for (int axis = 0; axis < axes.length; axis++) {
      if (keepDims || !axes[axis]) {
        sizes.add(axes[axis] ? Size.of(1) : Size.of(x, axis));
      }
    }
    return sizes;
  }

  private Tensor sum(Tensor values) {
    return reduce(Reducer.SUM, values, Reduce.totalType(values.dtype()));
  }

  private Tensor reduce(Reducer reducer, Tensor values, DType type) {
    return reduction(reducer, type).call(values);
  }

  private Reduce reduction(Reducer reducer, DType type) {
    return new Reduce(op, reducer, axes, keepDims, type);
  }

  /** Reduces x with a number in place of each NaN. */
  private Tensor reduceNumbers(Reducer reducer, double replacement, DType type) {
    return Types.isInexact(x.dtype())
        ? WITHOUT_NAN.reduce(reduction(reducer, type), x, Where.beside(x, replacement))
        : reduce(reducer, x, type);
  }

  private Tensor working() {
    return x.dtype().isFloating() ? x.cast(Types.working(x.dtype())) : wide(x);
  }

  private Tensor wide(Tensor values) {
    return Cast.toFloat64For(Types.floating(x.dtype()), values);
  }

  private Tensor rounded(Tensor result) {
    return Cast.forGuardDigits(Types.floating(x.dtype()), result);
  }

  private static Tensor withNanAs(Tensor values, double replacement) {
    return values.dtype().isFloating()
        ? WITHOUT_NAN.apply(values, Where.beside(values, replacement))
        : values;
  }

  private static double loser(Reducer reducer) {
    return reducer == Reducer.MAX ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
  }
}
