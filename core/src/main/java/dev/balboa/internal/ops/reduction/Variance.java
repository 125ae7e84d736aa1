package dev.balboa.internal.ops.reduction;

import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.ops.elementwise.ScaledDistance;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import org.jspecify.annotations.Nullable;

/**
 * The mean of {@code (x - centre)^2} along some axes, or its root. The result is float64, keeps
 * those axes with size 1, and is right even where a square or their sum is out of range.
 *
 * <p>The inputs are x, the centre, and the float64 count that divides the sum; the last two
 * broadcast to the result. The squares are summed in the centre's type where that is enough. No
 * gradient flows to the centre: it must be 0, or the mean, by which the slope is 0.
 *
 * @param kind what is measured
 * @param sum the plain sum along those axes
 * @param epsilon what is added under a root
 */
public record Variance(Kind kind, Reduce sum, double epsilon) implements Placing.Simple {
  /** The first two measure from the true mean, and the others from the centre as it was rounded. */
  public enum Kind {
    VARIANCE("var"),
    DEVIATION("std"),
    MEAN_SQUARE("meanSquare"),
    ROOT_MEAN_SQUARE("rootMeanSquare");

    private final String op;

    Kind(String op) {
      this.op = op;
    }

    /** Returns whether the square root is taken at the end. */
    public boolean isRoot() {
      return this == DEVIATION || this == ROOT_MEAN_SQUARE;
    }

    /** Returns whether the rounding of the centre must not show in the result. */
    public boolean needsTrueMean() {
      return this == VARIANCE || this == DEVIATION;
    }
  }

  /** Returns the variance. */
  public static Tensor variance(Tensor x, Tensor mean, boolean[] axes, Tensor count) {
    return along(Kind.VARIANCE, axes, 0).call(x, mean, Cast.toFloat64For(x.dtype(), count));
  }

  /** Returns the standard deviation. */
  public static Tensor deviation(Tensor x, Tensor mean, boolean[] axes, Tensor count) {
    return along(Kind.DEVIATION, axes, 0).call(x, mean, Cast.toFloat64For(x.dtype(), count));
  }

  /** Returns the mean square distance from a centre. */
  public static Tensor meanSquare(Tensor x, Tensor centre, boolean[] axes, Tensor count) {
    return along(Kind.MEAN_SQUARE, axes, 0).call(x, centre, Cast.toFloat64For(x.dtype(), count));
  }

  /** Returns the root of the mean square distance and an epsilon. */
  public static Tensor rootMeanSquare(
      Tensor x, Tensor centre, boolean[] axes, Tensor count, double epsilon) {
    return along(Kind.ROOT_MEAN_SQUARE, axes, epsilon)
        .call(x, centre, Cast.toFloat64For(x.dtype(), count));
  }

  private static Variance along(Kind kind, boolean[] axes, double epsilon) {
    return new Variance(kind, new Reduce(kind.op, Reducer.SUM, axes, true, FLOAT64), epsilon);
  }

  @Override
  public String name() {
    return kind.op;
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return sum.infer(inputs);
  }

  @Override
  public void runInto(Dense result, Dense[] inputs) {
    new VariancePasses(this, inputs[0], inputs[2], result).from(inputs[1]);
  }

  @Override
  public @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    if (input > 0) {
      return null;
    }
    Tensor share = ChainRule.over(upstream, inputs[2]);
    // A root has no slope at 0. Every distance is 0 there, and so is the gradient, as in PyTorch.
    Tensor factor =
        kind.isRoot() ? ChainRule.over(share, where(result.eq(0), 1, result)) : share.mul(2);
    return ScaledDistance.of(inputs[0], inputs[1], factor);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor[] aligned = Stacks.aligned(inputs);
    Variance forStack = new Variance(kind, sum.forStack(), epsilon);
    return Mapped.rows(forStack.call(inputs[0].stacked(count), aligned[1], aligned[2]));
  }
}
