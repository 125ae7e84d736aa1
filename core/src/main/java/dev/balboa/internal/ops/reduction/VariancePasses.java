package dev.balboa.internal.ops.reduction;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.ReductionKernel;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Computes a {@link Variance} in one quick pass. Where the results show that this may have
 * overflowed, underflowed or felt the rounding of the mean, it starts again with care: narrow
 * floats in float64, and float64 rescaled.
 */
public record VariancePasses(Variance op, Dense x, Dense count, Dense result) {
  /** Doubles from the inverse of this up to it can be squared and summed as they are. */
  public static final double SAFE = 0x1p400;

  /** Brings larger ones into that range. As a power of two, it rounds nothing. */
  public static final double LARGE_UNIT = 0x1p600;

  /** A float32 mean's rounding adds next to nothing to a deviation above this share of it. */
  private static final double LEAST_SHARE = 0x1p-12;

  /** Stands for a quick result that cannot be trusted. */
  private static final double DOUBTFUL = -1;

  /** So many results are checked one by one in less time than a kernel takes to set up. */
  private static final int FEW = 128;

  private static final PerType<PerType<ReductionKernel>> SQUARES =
      new PerType<>(input -> new PerType<>(total -> newSquares(input, total, false)));

  /** Here no distance but 0 adds 0, which tells equal elements from squares that vanished. */
  private static final PerType<ReductionKernel> POSITIVE_SQUARES =
      new PerType<>(type -> newSquares(type, type, true));

  private static final Map<Variance.Kind, PerType<Elementwise>> FINISHES =
      Arrays.stream(Variance.Kind.values())
          .collect(toMap(kind -> kind, kind -> new PerType<>(total -> newFinish(kind, total))));

  /** Beside an epsilon, squares that vanish do not matter, and it must not be enlarged itself. */
  public static double smallUnit(double epsilon) {
    return epsilon == 0 ? 1 / LARGE_UNIT : 1;
  }

  /**
   * Returns the quick pass over a few elements, unrolled. It can be trusted if it is 0 or more.
   *
   * @param total the centre's type
   */
  public static Expr quick(Variance op, DType total, List<Expr> elements, Expr centre, Expr count) {
    Expr squares =
        elements.stream()
            .map(x -> squaredDistance(x, centre, total, feelsUnderflow(op, total)))
            .reduce(Expr::add)
            .orElseThrow();
    return finish(op.kind(), total, squares, centre, count, count.like(op.epsilon()));
  }

  void from(Dense centre) {
    Elementwise finish = finishKernel(op, centre.dtype());
    Dense epsilon = (Dense) tensor(op.epsilon());
    Pointwise.map(finish, result, new Dense[] {squares(x, centre), centre, count, epsilon});
    if (!isTrusted(result)) {
      Workspace.copy((Dense) (x.dtype() == FLOAT64 ? rescaled(centre) : widened(centre)), result);
    }
  }

  /** Returns whether the results of the quick pass stand. */
  public static boolean isTrusted(Dense quick) {
    long count = quick.shape().numElements();
    if (count > FEW) {
      try (Scope _ = Scope.open()) {
        return quick.min().item() >= 0;
      }
    }
    for (long i = 0; i < count; i++) {
      if (!(Double.longBitsToDouble(quick.bitsAt(i)) >= 0)) {
        return false;
      }
    }
    return true;
  }

  private Tensor widened(Tensor centre) {
    Tensor exact = op.kind().needsTrueMean() ? reduce(Reducer.MEAN, x) : centre.cast(FLOAT64);
    Tensor meanSquare = squares(x, exact).div(count);
    return op.kind().isRoot() ? meanSquare.add(op.epsilon()).sqrt() : meanSquare;
  }

  private Tensor rescaled(Tensor centre) {
    Tensor largest = reduce(Reducer.MAX_OR_LOWEST, x.abs());
    Tensor small = where(largest.lt(1 / SAFE), smallUnit(op.epsilon()), tensor(1.0));
    Tensor unit = where(largest.gt(SAFE), LARGE_UNIT, small);
    Tensor meanSquare = squares(x.div(unit), centre.div(unit)).div(count);
    if (!op.kind().isRoot()) {
      return meanSquare.mul(unit).mul(unit);
    }
    Tensor root = meanSquare.add(tensor(op.epsilon()).div(unit).div(unit)).sqrt().mul(unit);
    // In the large unit the epsilon vanishes, which shows only if all the distances are 0.
    return root.maximum(Math.sqrt(op.epsilon()));
  }

  private Tensor reduce(Reducer reducer, Tensor values) {
    return new Reduce(op.name(), reducer, op.sum().axes(), true, FLOAT64).call(values);
  }

  /** Returns the sums of the squared distances, in the centre's type. */
  private Dense squares(Tensor values, Tensor centre) {
    Dense sums = Dense.allocate(new Spec(centre.dtype(), result.shape()));
    try (Workspace work = new Workspace()) {
      squaresKernel(op, x.dtype(), centre.dtype())
          .run(
              values.shape().toArray(),
              op.sum().axes(),
              work.output(sums),
              work.operand((Dense) values),
              work.broadcast((Dense) centre, values.rank()));
    }
    return sums;
  }

  /** Returns the quick pass's kernel that takes x and the centre, and sums the squares. */
  public static ReductionKernel squaresKernel(Variance op, DType input, DType total) {
    return feelsUnderflow(op, total) && input == total
        ? POSITIVE_SQUARES.get(total)
        : SQUARES.get(input).get(total);
  }

  /**
   * Returns the quick pass's kernel that takes those sums, the centre, the count and the epsilon.
   */
  public static Elementwise finishKernel(Variance op, DType total) {
    return requireNonNull(FINISHES.get(op.kind())).get(total);
  }

  /** Squares that vanish matter only under a root, with no epsilon to drown them. */
  private static boolean feelsUnderflow(Variance op, DType total) {
    return op.kind().isRoot() && op.epsilon() < leastTrusted(total);
  }

  /** Returns the mean square above which it does not matter that some squares underflow. */
  private static double leastTrusted(DType total) {
    return total == FLOAT64 ? 0x1p-900 : 0x1p-90;
  }

  private static ReductionKernel newSquares(DType input, DType total, boolean isPositive) {
    Element wide = Types.element(total);
    return ReductionKernel.of(
        "squaredDistance",
        List.of(Types.element(input), wide),
        wide,
        x -> squaredDistance(x.get(0), x.get(1), total, isPositive),
        Expr::add,
        0);
  }

  private static Expr squaredDistance(Expr x, Expr centre, DType total, boolean isPositive) {
    Expr distance = x.to(centre.lane()).sub(centre);
    Expr square = distance.mul(distance);
    Expr least = distance.like(total.finfo().smallestNormal());
    return isPositive ? square.add(distance.eq(0).select(distance, least)) : square;
  }

  private static Elementwise newFinish(Variance.Kind kind, DType total) {
    Element wide = Types.element(total);

    return Elementwise.of(
        "spread",
        List.of(wide, wide, Element.FLOAT64, Element.FLOAT64),
        Element.FLOAT64,
        x -> finish(kind, total, x.get(0), x.get(1), x.get(2), x.get(3)));
  }

  private static Expr finish(
      Variance.Kind kind, DType total, Expr squares, Expr centre, Expr count, Expr epsilon) {
    Expr sum = squares.to(Lane.DOUBLE);
    Expr square = sum.div(count).add(epsilon);
    Expr isInRange = square.gt(leastTrusted(total)).and(square.lt(Double.POSITIVE_INFINITY));
    if (kind.needsTrueMean() && total != FLOAT64) {
      Expr least = centre.to(Lane.DOUBLE).mul(LEAST_SHARE);
      isInRange = isInRange.and(square.gt(least.mul(least)));
    }
    Expr result = kind.isRoot() ? square.sqrt() : square;
    return isInRange.or(sum.eq(0)).select(result, result.like(DOUBTFUL));
  }
}
