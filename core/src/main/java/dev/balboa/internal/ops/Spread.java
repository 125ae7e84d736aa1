package dev.balboa.internal.ops;

import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Tensor;
import dev.balboa.internal.batching.Stacks;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.SimpleOp;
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
public record Spread(Kind kind, Reduce sum, double epsilon) implements SimpleOp {
  /** The first two measure from the true mean, and the others from the centre as it was rounded. */
  enum Kind {
    VARIANCE("var"),
    DEVIATION("std"),
    MEAN_SQUARE("meanSquare"),
    ROOT_MEAN_SQUARE("rootMeanSquare");

    private final String op;

    Kind(String op) {
      this.op = op;
    }

    boolean isRoot() {
      return this == DEVIATION || this == ROOT_MEAN_SQUARE;
    }

    boolean needsTrueMean() {
      return this == VARIANCE || this == DEVIATION;
    }
  }

  /** Returns the variance. */
  public static Tensor variance(Tensor x, Tensor mean, boolean[] axes, Tensor count) {
    return along(Kind.VARIANCE, axes, 0).call(x, mean, count.cast(FLOAT64));
  }

  /** Returns the standard deviation. */
  public static Tensor deviation(Tensor x, Tensor mean, boolean[] axes, Tensor count) {
    return along(Kind.DEVIATION, axes, 0).call(x, mean, count.cast(FLOAT64));
  }

  /** Returns the mean square distance from a centre. */
  public static Tensor meanSquare(Tensor x, Tensor centre, boolean[] axes, Tensor count) {
    return along(Kind.MEAN_SQUARE, axes, 0).call(x, centre, count.cast(FLOAT64));
  }

  /** Returns the root of the mean square distance and an epsilon. */
  public static Tensor rootMeanSquare(
      Tensor x, Tensor centre, boolean[] axes, Tensor count, double epsilon) {
    return along(Kind.ROOT_MEAN_SQUARE, axes, epsilon).call(x, centre, count.cast(FLOAT64));
  }

  private static Spread along(Kind kind, boolean[] axes, double epsilon) {
    return new Spread(kind, new Reduce(kind.op, Reducer.SUM, axes, true, FLOAT64), epsilon);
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
  public Dense run(Dense[] inputs, Spec spec) {
    return new SpreadKernel(this, inputs[0], inputs[2], spec).from(inputs[1]);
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
    return ScaledDistance.of(inputs[0], inputs[1].cast(FLOAT64), factor);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    Tensor[] aligned = Stacks.aligned(inputs);
    Spread forStack = new Spread(kind, sum.forStack(), epsilon);
    return Mapped.rows(forStack.call(inputs[0].stacked(count), aligned[1], aligned[2]));
  }

  /** Writes the careful way of {@link SpreadKernel}. */
  @Override
  public Port export(GraphWriter graph, Port[] inputs, Spec result) {
    graph.require().broadcastable(inputs[0].shape(), inputs[0].shape(), inputs[1].shape());
    Port axes = graph.integers(Axes.marked(sum.axes()));
    Port x = graph.cast(inputs[0], FLOAT64);
    Port centre = graph.cast(inputs[1], FLOAT64);
    Port unit = graph.like(x, 1);
    if (inputs[0].dtype() == FLOAT64) {
      unit = writeUnit(graph, x, axes);
      x = graph.op("RealDiv", x, unit);
      centre = graph.op("RealDiv", centre, unit);
    }
    Port distances =
        graph.op("Sub", x, kind.needsTrueMean() ? graph.reduce("Mean", x, axes, true) : centre);
    Port squares = graph.reduce("Sum", graph.op("Square", distances), axes, true);
    Port meanSquare = graph.op("RealDiv", squares, inputs[2]);
    if (!kind.isRoot()) {
      return graph.op("Mul", graph.op("Mul", meanSquare, unit), unit);
    }
    Port floor = graph.op("RealDiv", graph.op("RealDiv", graph.like(x, epsilon), unit), unit);
    Port root = graph.op("Mul", graph.op("Sqrt", graph.op("AddV2", meanSquare, floor)), unit);
    Port least = graph.like(x, Math.sqrt(epsilon));
    return graph.select(graph.test("Less", root, least), least, root);
  }

  private Port writeUnit(GraphWriter graph, Port x, Port axes) {
    Port largest = graph.reduce("Max", graph.op("Abs", x), axes, true);
    Port isTiny = graph.test("Less", largest, graph.like(x, 1 / SpreadKernel.SAFE));
    return graph.select(
        graph.test("Greater", largest, graph.like(x, SpreadKernel.SAFE)),
        graph.like(x, SpreadKernel.LARGE_UNIT),
        graph.select(isTiny, graph.like(x, SpreadKernel.smallUnit(epsilon)), graph.like(x, 1)));
  }
}
