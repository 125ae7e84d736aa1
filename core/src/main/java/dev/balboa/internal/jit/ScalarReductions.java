package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.internal.cpu.ReductionKernels;
import dev.balboa.internal.ops.reduction.ArgMinMax;
import dev.balboa.internal.ops.reduction.Cumulative;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.ops.reduction.SoftmaxOp;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.ops.reduction.VariancePasses;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import dev.balboa.kernels.formula.Lane;
import dev.balboa.kernels.formula.Logarithms;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The ops that work along axes, unrolled. Each returns null for types that it does not take.
 *
 * @param checks gets masks that fail where an op's own kernel would take special care
 */
record ScalarReductions(List<Expr> checks) {
  /** Totals of these need no rounding or wrapping when they are stored. */
  private static final Set<DType> TOTALS =
      Set.of(DType.FLOAT32, DType.FLOAT64, DType.INT32, DType.INT64, DType.BOOL);

  @Nullable ScalarTensor reduce(Reduce op, ScalarTensor x, Spec spec) {
    if (!TOTALS.contains(spec.dtype()) || !TOTALS.contains(x.dtype())) {
      return null;
    }
    Element total = spec.dtype() == DType.BOOL ? Element.UINT8 : Types.element(spec.dtype());
    List<List<Expr>> lines = x.lines(op.axes());
    return ScalarTensor.of(
        spec,
        i -> {
          List<Expr> terms = lines.get(i).stream().map(term -> term.to(total.lane())).toList();
          Expr combined = op.reducer().kernels().fold(terms, total);
          return op.reducer() == Reducer.MEAN
              ? finite(combined).div(combined.like(terms.size()))
              : combined;
        });
  }

  @Nullable ScalarTensor variance(Variance op, List<ScalarTensor> inputs, Spec spec) {
    if (!inputs.stream().allMatch(ScalarTensor::isPlainFloat)) {
      return null;
    }
    List<List<Expr>> lines = inputs.getFirst().lines(op.sum().axes());
    ScalarTensor centre = inputs.get(1);
    return ScalarTensor.of(
        spec,
        i -> {
          Expr count = inputs.get(2).broadcast(spec.shape(), i);
          Expr result =
              VariancePasses.quick(
                  op, centre.dtype(), lines.get(i), centre.broadcast(spec.shape(), i), count);
          checks.add(result.ge(result.like(0)));
          return result;
        });
  }

  @Nullable ScalarTensor search(ArgMinMax op, ScalarTensor x, Spec spec) {
    if (x.dtype() == DType.BOOL) {
      return null;
    }
    boolean isLargest = op.extreme().reducer().kernels() == ReductionKernels.MAX;
    List<List<Expr>> lines = x.lines(op.extreme().axes());
    return ScalarTensor.of(
        spec, i -> firstBest(lines.get(i).stream().map(x.element()::decode).toList(), isLargest));
  }

  /** NaN beats every number. */
  private static Expr firstBest(List<Expr> line, boolean isLargest) {
    Expr best = line.getFirst();
    Expr position = Expr.constant(Lane.LONG, 0);
    for (int i = 1; i < line.size(); i++) {
      Expr stays = isLargest ? line.get(i).le(best) : best.le(line.get(i));
      stays = best.lane().isFloating() ? stays.or(best.isNan()) : stays;
      position = stays.select(position, position.like(i));
      best = stays.select(best, line.get(i));
    }
    return position;
  }

  @Nullable ScalarTensor softmax(SoftmaxOp op, ScalarTensor x) {
    return x.isPlainFloat() ? x.mapLines(op.axis(), line -> softmax(line, op.logarithm())) : null;
  }

  private List<Expr> softmax(List<Expr> line, boolean logarithm) {
    Expr largest = finite(line.stream().reduce(Expr::max).orElseThrow());
    List<Expr> shifted = line.stream().map(x -> x.sub(largest)).toList();
    List<Expr> powers = shifted.stream().map(Functions::exp).toList();
    Expr sum = powers.stream().reduce(Expr::add).orElseThrow();
    Expr log = Logarithms.log(sum);
    return logarithm
        ? shifted.stream().map(x -> x.sub(log)).toList()
        : powers.stream().map(x -> x.div(sum)).toList();
  }

  @Nullable ScalarTensor cumulative(Cumulative op, ScalarTensor x) {
    return x.isPlainFloat() ? x.mapLines(op.axis(), line -> running(line, op.multiplies())) : null;
  }

  private static List<Expr> running(List<Expr> line, boolean multiplies) {
    List<Expr> results = new ArrayList<>(line.subList(0, 1));
    Expr total = line.getFirst().to(Lane.DOUBLE);
    for (Expr x : line.subList(1, line.size())) {
      total = multiplies ? total.mul(x.to(Lane.DOUBLE)) : total.add(x.to(Lane.DOUBLE));
      results.add(total.to(x.lane()));
    }
    return results;
  }

  private Expr finite(Expr x) {
    checks.add(x.abs().lt(Double.POSITIVE_INFINITY));
    return x;
  }
}
